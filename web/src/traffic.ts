// The Traffic tab: a simulated flight among other aircraft, and its playback.

import L from "leaflet";
import {
  DEFAULT_MOVING_METHOD,
  MOVING_METHODS,
  type PathSample,
  type Place,
  type SimulateReply,
} from "./api";
import { addOptions, all, button, byId, count, duration, fill, make, metres, numberIn } from "./dom";
import { BLUE, INK } from "./looks";
import { cased, layerFor, mark, toLatLng } from "./map";
import { explain, figures, headline, offer, setCommand, warnings } from "./report";
import { coalesced, failed, post } from "./requests";
import { itinerary, on, openFile, settings, state } from "./state";

/** How long the playback of a whole flight takes. */
const PLAYBACK_MS = 20_000;
/** The most conflicts that are listed and marked. */
const MOST_SHOWN = 50;

const layer = layerFor("traffic");
const [clock, playButton] = [byId("clock"), byId("play")];
const pilot = byId<HTMLSelectElement>("pilot");
/** Puts everything where it was `share` of the way through the flight. */
let show = (_share: number) => {};
let frame = 0;
let round = 0;

/** Where `path` is at `time`, if it has begun and not ended. */
function placeAt(path: PathSample[], time: number): Place | undefined {
  const next = path.findIndex((sample) => sample.time_s >= time);
  if (next <= 0) return path[next]?.time_s === time ? path[0] : undefined;
  const [from, to] = [toLatLng(path[next - 1]), toLatLng(path[next])];
  const share = (time - path[next - 1].time_s) / (path[next].time_s - path[next - 1].time_s);
  return {
    lat: from.lat + share * (to.lat - from.lat),
    lon: from.lng + share * (to.lng - from.lng),
  };
}

function pause(): void {
  cancelAnimationFrame(frame);
  frame = 0;
  playButton.textContent = "Play";
}

function seek(share: number): void {
  clock.valueAsNumber = share;
  show(share);
}

function play(): void {
  const began = performance.now() - (clock.valueAsNumber % 1) * PLAYBACK_MS;
  const step = () => {
    const share = Math.min(1, (performance.now() - began) / PLAYBACK_MS);
    seek(share);
    if (share < 1) frame = requestAnimationFrame(step);
    else pause();
  };
  playButton.textContent = "Pause";
  step();
}

function draw({ path, traffic, separation_m, duration_s, conflicts }: SimulateReply): void {
  const trail = { color: INK, weight: 1, opacity: 0.35, interactive: false };
  layer.addLayer(
    L.polyline(
      traffic.map((object) => object.path.map(toLatLng)),
      trail,
    ),
  );
  layer.addLayer(cased([path.map(toLatLng)], BLUE));
  conflicts.slice(0, MOST_SHOWN).forEach(({ time_s }, index) => {
    layer.addLayer(mark(placeAt(path, time_s) ?? path[0], "conflict", String(index + 1)));
  });
  const ring = { radius: separation_m, color: BLUE, weight: 1.5, interactive: false };
  const movers = [
    { path, marker: L.circle([0, 0], ring) },
    { path, marker: mark(path[0], "spot", "", 3000) },
    ...traffic.map((it) => ({ path: it.path, marker: mark(path[0], "aircraft", it.id) })),
  ];
  show = (share) => {
    const time = Math.min(path[0].time_s + share * duration_s, path.at(-1)!.time_s);
    for (const mover of movers) {
      const place = placeAt(mover.path, time);
      if (place) mover.marker.setLatLng(toLatLng(place)).addTo(layer);
      else layer.removeLayer(mover.marker);
    }
    clock.ariaValueText = byId("clock-text").textContent = duration(share * duration_s);
  };
}

function describe(flight: SimulateReply) {
  const { arrived, conflicts, closest, path, steps, guided, overrides } = flight;
  const helped = `Flown by ${flight.flown_by}: of ${steps} moves, the guide made ${guided} and the safety layer ${overrides}.`;
  const entries = conflicts.slice(0, MOST_SHOWN).map(({ id, time_s, distance_m }, index) => {
    const after = time_s - path[0].time_s;
    const visit = () => {
      pause();
      seek(after / (flight.duration_s || 1));
    };
    const words = button(`${id}: ${metres(distance_m)} after ${duration(after)}`, visit, "plain");
    return make("li", "", make("span", "conflict", String(index + 1)), words);
  });
  const kept = conflicts.length
    ? `with ${count(conflicts.length, "conflict")}`
    : "and kept its distance";
  return [
    headline(
      arrived && !conflicts.length,
      arrived ? `Arrived, ${kept}` : `Did not arrive: ${flight.reason?.split("\n")[0]}`,
    ),
    figures({
      Length: metres(flight.length_m),
      Time: duration(flight.duration_s),
      Closest: closest ? metres(closest.distance_m) : "none",
    }),
    guided + overrides > 0 && make("p", "note", helped),
    entries.length > 0 && make("ol", "conflicts", ...entries),
    ...warnings(flight.warnings),
  ];
}

function forget(): void {
  round += 1;
  pause();
  layer.clearLayers();
  byId("player").hidden = true;
  const help =
    "Flies from start to goal, knowing only the traffic's past. Open a CSV file for recorded traffic.";
  fill(byId("simulated"), make("p", "note", help));
  fill(byId("simulated-files"));
  setCommand("traffic");
  const source = openFile("traffic") ? "recorded" : "made-up";
  for (const field of all("[data-traffic]")) field.hidden = field.dataset.traffic !== source;
}

const simulate = coalesced(async () => {
  forget();
  const [asked, stops, result] = [round, itinerary(), byId("simulated")];
  if (!stops) return void fill(result, headline(false, "Place the start and the goal first"));
  const recorded = { depart: numberIn(byId("leave")), altitude: numberIn(byId("altitude")) };
  const body = {
    from: stops[0],
    to: stops.at(-1),
    separation: numberIn(byId("separation")),
    planner: pilot.value,
    settings: settings(),
    ...(openFile("traffic") ? recorded : { generate: numberIn(byId("generate")) }),
  };
  fill(result, make("p", "note", "Flying…"));
  const answer = await post<SimulateReply>("simulate", body);
  if (asked !== round) return;
  if (failed(answer)) return void fill(result, explain(answer, layer));
  fill(result, ...describe(answer));
  setCommand("traffic", answer.command);
  if (!answer.path.length) return;
  const others = ["html", "svg", "csv", "json"];
  offer(byId("simulated-files"), { path: "simulate", body, stem: "simulation", others });
  draw(answer);
  byId("player").hidden = false;
  seek(0);
  if (state.tab === "traffic" && !matchMedia("(prefers-reduced-motion)").matches) play();
});

export function startTraffic(): void {
  addOptions(pilot, MOVING_METHODS);
  pilot.value = DEFAULT_MOVING_METHOD;
  on(["stops", "settings", "files"], forget);
  on(["tab"], pause);
  byId("simulation").addEventListener("submit", (event) => {
    event.preventDefault();
    void simulate();
  });
  playButton.addEventListener("click", () => (frame ? pause() : play()));
  clock.addEventListener("input", () => {
    pause();
    show(clock.valueAsNumber);
  });
}
