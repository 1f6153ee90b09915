// What routes and surveys share: a planned flight on the map and in words.

import L from "leaflet";
import type { Line, PlanReply, SurveyReply } from "./api";
import type { Child } from "./dom";
import { BLUE, YELLOW } from "./looks";
import { cased, mark, points, thin, toLatLng } from "./map";
import { note, remarks, warning } from "./report";
import { clock, duration, listed, metres } from "./words";

export type Flight = PlanReply | SurveyReply;

/** Past this many waypoints, dots would hide the line. */
const MOST_DOTS = 150;

/** A band for each stretch from which a return is in conflict. It goes under the flight's line. */
export function returnBands(lines: Line[]): L.Layer {
  const style = { color: YELLOW, weight: 14, lineCap: "butt", className: "returns" } as const;
  return lines.length ? thin(lines.map(points), style) : L.layerGroup();
}

export function drawFlight(flight: Flight, layer: L.LayerGroup): void {
  const { line, return_lines: returns, waypoints, holds } = flight;
  layer.addLayer(returnBands(returns)).addLayer(cased([points(line)], BLUE));
  const dot = { radius: 2.5, color: BLUE, weight: 1.5, fillColor: "white", fillOpacity: 1 };
  for (const waypoint of waypoints.length <= MOST_DOTS ? waypoints : []) {
    layer.addLayer(L.circleMarker(toLatLng(waypoint), { ...dot, interactive: false }));
  }
  for (const { at, seconds } of holds.slice(0, MOST_DOTS)) {
    layer.addLayer(mark(at, "tag hold", `Holds ${duration(seconds)}`));
  }
}

export function describeFlight(flight: Flight): Child[] {
  const { depart, wait_s: wait, landing_heading_deg: landing } = flight;
  const holds = flight.holds.map((it) => `${duration(it.seconds)} after ${metres(it.distance_m)}`);
  const later = `${duration(wait)} after the departure that you gave. No file holds this time`;
  return [
    depart && wait > 0 && warning(`leave at ${clock(depart)} UTC, ${later}`),
    holds.length > 0 && note(`holds ${listed(holds)}`),
    landing !== undefined && note(`lands on a heading of ${landing}°`),
    ...remarks(flight),
  ];
}
