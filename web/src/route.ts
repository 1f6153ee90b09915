// The Route tab: the exact route as the pins move, and another planner's beside it.

import L from "leaflet";
import { PLANNERS, type PlanReply } from "./api";
import { addOptions, byId, count, fill, make, metres } from "./dom";
import { BLUE, GREY, INK } from "./looks";
import { cased, layerFor, points, toLatLng } from "./map";
import { showProfile } from "./profile";
import {
  busy,
  clearance,
  explain,
  figures,
  flightTime,
  headline,
  note,
  offer,
  remarks,
  setCommand,
} from "./report";
import { coalesced, failed, post } from "./requests";
import { itinerary, on, settings, state } from "./state";

/** Past this many waypoints, dots would hide the line. */
const MOST_DOTS = 150;

const layer = layerFor("route");
const rivalLayer = layerFor("route");
const rival = byId<HTMLSelectElement>("rival");
let exact: PlanReply | undefined;

export function routeCorners(): L.LatLng[] {
  return points(exact?.line ?? []);
}

function longer(length: number, than: number): string {
  const percent = than > 0 ? (100 * (length - than)) / than : 0;
  return `${percent < -0.05 ? "−" : "+"}${Math.abs(percent).toFixed(1)}%`;
}

function draw(plan: PlanReply): void {
  layer.addLayer(cased([points(plan.line)], BLUE));
  const dot = { radius: 2.5, color: BLUE, weight: 1.5, fillColor: "white", fillOpacity: 1 };
  for (const waypoint of plan.waypoints.length <= MOST_DOTS ? plan.waypoints : []) {
    layer.addLayer(L.circleMarker(toLatLng(waypoint), { ...dot, interactive: false }));
  }
}

function describe(plan: PlanReply) {
  const landing = plan.landing_heading_deg;
  return [
    headline(true, `Clear route, ${count(plan.waypoints.length, "waypoint")}`),
    figures({
      Length: metres(plan.length_m),
      "Flight time": flightTime(plan.flight_time_s),
      Detour: longer(plan.length_m, plan.direct_m),
      Clearance: clearance(plan),
    }),
    landing !== undefined && note(`lands on a heading of ${landing}°`),
    ...remarks(plan),
  ];
}

const replan = coalesced(async () => {
  if (state.tab !== "route") return;
  const [stops, result, files] = [itinerary(), byId("route"), byId("route-files")];
  const body = { stops, settings: settings() };
  const answer = stops && (await busy(result, post<PlanReply>("plan", body)));
  exact = answer && !failed(answer) ? answer : undefined;
  layer.clearLayers();
  const direct = { color: GREY, weight: 1.5, dashArray: "2 6", interactive: false };
  layer.addLayer(L.polyline(stops?.map(toLatLng) ?? [], direct));
  if (exact) {
    draw(exact);
    fill(result, ...describe(exact));
    offer(files, {
      path: "plan",
      body,
      stem: "route",
      missions: ["plan", "waypoints", "fence.waypoints"],
      others: ["geojson", "kml", "gpx", "svg"],
      lacksGround: exact.unchecked.includes("ground"),
    });
  } else {
    const help = make(
      "p",
      "note",
      "Click the map, or type positions, to set the start and the goal.",
    );
    fill(result, answer && failed(answer) ? explain(answer, layer) : help);
    fill(files);
  }
  showProfile(exact, layer);
  setCommand("route", answer?.command);
  forgetRival();
});

let rivalRound = 0;

/** The other planners can take seconds, so they wait until the pin is let go. */
function forgetRival(): void {
  rivalRound += 1;
  rivalLayer.clearLayers();
  const isWanted = exact && rival.value;
  fill(byId("rival-result"), isWanted && make("p", "note", `Planning with ${rival.value}…`));
  if (isWanted && !state.dragging) void planRival();
}

const planRival = coalesced(async () => {
  const [round, planner, shortest] = [rivalRound, rival.value, exact];
  if (!planner || !shortest) return;
  const answer = await post<PlanReply>("plan", {
    stops: itinerary(),
    settings: { ...settings(), planner },
  });
  if (round !== rivalRound) return;
  rivalLayer.clearLayers();
  if (failed(answer)) return void fill(byId("rival-result"), explain(answer));
  // Thin and without an edge, so that the exact route shows where the two agree.
  const dashed = { color: INK, weight: 2, dashArray: "7 7", interactive: false };
  rivalLayer.addLayer(L.polyline(points(answer.line), dashed));
  const words = `${metres(answer.length_m)}, ${longer(answer.length_m, shortest.length_m)} on the exact route`;
  fill(byId("rival-result"), make("p", "rival", words));
});

export function startRoute(): void {
  const rivals = PLANNERS.filter((name) => name !== "exact");
  addOptions(rival, rivals);
  on(["stops", "settings", "files", "tab"], replan);
  rival.addEventListener("change", forgetRival);
}
