"""Plans a flight round the made-up example zones and an area of your own, and saves it."""

import numpy as np
import wideberth

START, GOAL = (47.0, 15.0), (47.045, 15.13)

# GeoJSON has the longitude first. A Shapely polygon would do as well.
OWN_AREA = {
    "type": "Polygon",
    "coordinates": [[[15.01, 47.02], [15.02, 47.02], [15.02, 47.03], [15.01, 47.03]]],
}

airspace = wideberth.load(wideberth.example(), OWN_AREA)
# A mission needs the ground. This one is level; `terrain="auto"` would fetch the real one.
route = airspace.plan(START, GOAL, margin=50, ground=300)
print(route)
route.save("route.plan", "route.svg")
print(airspace.check("route.plan", margin=50, ground=300))

try:
    airspace.plan(START, (47.019, 15.04))
except wideberth.GoalBlocked as blocked:
    print(f"the goal is in {blocked.zones[0]}; the nearest clear point is {blocked.nearest_clear}")

goals = np.random.default_rng(0).uniform((46.99, 14.99), (47.05, 15.14), (1000, 2))
flights = airspace.batch(START, goals)
print(f"{flights.ok.sum()} of {len(flights)} goals can be reached,", end=" ")
print(f"the farthest in {np.nanmax(flights.length_m):,.0f} m")
