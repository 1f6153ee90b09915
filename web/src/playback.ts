// Plays a simulated flight on the map.

import L from "leaflet";
import type { PathSample, SimulateReply } from "./api";
import { byId } from "./dom";
import { BLUE } from "./looks";
import { mark, toLatLng } from "./map";
import { duration } from "./words";

/** How long the playback of a whole flight takes. */
const PLAYBACK_MS = 20_000;

const [player, slider, playButton] = [byId("player"), byId("clock"), byId("play")];
/** Puts everything where it was `share` of the way through the flight. */
let show = (_share: number) => {};
let frame = 0;

/** Where `path` is at `time`, if it has begun and not ended. */
export function sampleAt(path: PathSample[], time: number): PathSample | undefined {
  const next = path.findIndex((sample) => sample.time_s >= time);
  if (next <= 0) return path[next]?.time_s === time ? path[0] : undefined;
  const [from, to] = [path[next - 1], path[next]];
  const between = (a: number, b: number) =>
    a + ((b - a) * (time - from.time_s)) / (to.time_s - from.time_s);
  const hasAltitude = from.alt_m !== undefined && to.alt_m !== undefined;
  return {
    time_s: time,
    lat: between(from.lat, to.lat),
    lon: between(toLatLng(from).lng, toLatLng(to).lng),
    alt_m: hasAltitude ? between(from.alt_m!, to.alt_m!) : undefined,
  };
}

function pause(): void {
  cancelAnimationFrame(frame);
  frame = 0;
  playButton.textContent = "Play";
}

function play(): void {
  const began = performance.now() - (slider.valueAsNumber % 1) * PLAYBACK_MS;
  const step = () => {
    const share = Math.min(1, (performance.now() - began) / PLAYBACK_MS);
    show((slider.valueAsNumber = share));
    if (share < 1) frame = requestAnimationFrame(step);
    else pause();
  };
  playButton.textContent = "Pause";
  step();
}

/** Stops the playback `share` of the way through. */
export function seek(share: number): void {
  pause();
  show((slider.valueAsNumber = share));
}

/** The drone and the traffic of `flight`, which the player moves while they are on the map. */
export function movers({ path, traffic, separation_m, duration_s }: SimulateReply): L.Layer {
  const group = L.layerGroup();
  const ring = { radius: separation_m, color: BLUE, weight: 1.5, interactive: false };
  const all = [
    { path, marker: L.circle([0, 0], ring) },
    { path, marker: mark(path[0], "spot", "", 3000) },
    ...traffic.map((it) => ({ path: it.path, marker: mark(path[0], "aircraft", it.id) })),
  ];
  const move = (share: number) => {
    const time = Math.min(path[0].time_s + share * duration_s, path.at(-1)!.time_s);
    for (const mover of all) {
      const place = sampleAt(mover.path, time);
      if (place) mover.marker.setLatLng(toLatLng(place)).addTo(group);
      else group.removeLayer(mover.marker);
    }
    slider.ariaValueText = byId("clock-text").textContent = duration(share * duration_s);
  };
  return group.on("add remove", ({ type }) => {
    player.inert = type === "remove";
    show = player.inert ? () => {} : move;
    seek(0);
  });
}

export function startPlayback(): void {
  playButton.addEventListener("click", () => (frame ? pause() : play()));
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
}
