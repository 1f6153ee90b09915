// The flight seen from the side, over its ground.

import L from "leaflet";
import type { Sample } from "./api";
import { byId, fill, make } from "./dom";
import type { Flight } from "./flight";
import { mark, points } from "./map";
import { metres, whole } from "./words";

const PAD = { left: 58, right: 18, top: 8, bottom: 22 };

const figure = byId<HTMLElement>("heights");
const reading = byId("reading");
let redraw = () => {};
new ResizeObserver(() => redraw()).observe(figure);

function shape(tag: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, text);
}

/** About `wanted` round numbers from `low` to `high`. */
function ticks(low: number, high: number, wanted: number): number[] {
  const rough = (high - low) / wanted;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((times) => times * unit >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, at) => (first + at) * step,
  );
}

/** The point of `line` that lies `share` of the way along it. */
function along(line: L.LatLng[], share: number): L.LatLng {
  const lengths = line.slice(1).map((to, at) => line[at].distanceTo(to));
  let [left, at] = [share * lengths.reduce((sum, length) => sum + length, 0), 0];
  while (at < lengths.length - 1 && left > lengths[at]) left -= lengths[at++];
  const [from, to, part] = [line[at], line[at + 1], left / (lengths[at] || 1)];
  return L.latLng(from.lat + part * (to.lat - from.lat), from.lng + part * (to.lng - from.lng));
}

function draw(plan: Flight, samples: Sample[], layer: L.LayerGroup): void {
  const [width, length] = [figure.clientWidth || 600, samples.at(-1)!.distance_m || 1];
  const tall = figure.clientHeight || 130;
  const [least, most] = plan.band_m ?? [0, 0];
  const low = samples.reduce((it, { ground_m }) => Math.min(it, ground_m), Infinity) - 15;
  const high = samples.reduce((it, s) => Math.max(it, s.flight_m, s.ground_m + most), low) + 15;
  const [across, up] = [width - PAD.left - PAD.right, tall - PAD.top - PAD.bottom];
  const x = (distance: number) => PAD.left + (across * distance) / length;
  const y = (height: number) => PAD.top + (up * (high - height)) / (high - low);
  const trace = (height: (sample: Sample) => number) =>
    samples.map((sample) => `${x(sample.distance_m).toFixed(1)},${y(height(sample)).toFixed(1)}`);
  const above = (metres: number) => trace((sample) => sample.ground_m + metres);
  const area = (kind: string, top: string[], bottom: string[]) =>
    shape("polygon", { class: kind, points: [...top, ...bottom.reverse()].join(" ") });

  const label = "The flight's height and the ground's, above the sea";
  const cursor = shape("line", { class: "cursor", x1: -9, x2: -9, y1: PAD.top, y2: y(low) });
  const svg = fill(
    shape("svg", { width, height: tall, role: "img", "aria-label": label }),
    ...ticks(low, high, 4).flatMap((height) => [
      shape("line", { class: "grid", x1: x(0), x2: x(length), y1: y(height), y2: y(height) }),
      shape("text", { x: x(0) - 6, y: y(height) + 4, "text-anchor": "end" }, `${whole(height)} m`),
    ]),
    ...ticks(0, length / 1000, width / 110).map((km) => {
      const place = { x: x(km * 1000), y: tall - 6, "text-anchor": "middle" };
      return shape("text", place, `${Number(km.toPrecision(6))} km`);
    }),
    area("band", above(most), above(least)),
    area("ground", above(0), [`${x(0)},${y(low)}`, `${x(length)},${y(low)}`]),
    shape("polyline", { class: "flight", points: trace((sample) => sample.flight_m).join(" ") }),
    cursor,
  );
  if (plan.band_m) reading.textContent = `The band is ${least} to ${most} m above the ground.`;
  const spot = mark(plan.waypoints[0], "spot");
  svg.addEventListener("pointermove", ({ offsetX }) => {
    const sample = samples.find((it) => x(it.distance_m) >= offsetX) ?? samples.at(-1)!;
    const { distance_m, flight_m, ground_m } = sample;
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, String(x(distance_m)));
    const heights = `${whole(flight_m)} m above the sea, ${whole(flight_m - ground_m)} m above the ground`;
    reading.textContent = `At ${metres(distance_m)}: ${heights}`;
    spot.setLatLng(along(points(plan.line), distance_m / length)).addTo(layer);
  });
  svg.addEventListener("pointerleave", () => layer.removeLayer(spot));
  fill(figure, svg);
}

/** Shows the heights of `flight`, if there is one. The pointer is followed on `layer`. */
export function showProfile(flight: Flight | undefined, layer: L.LayerGroup): void {
  redraw = () => {
    fill(reading);
    if (flight?.profile?.length) draw(flight, flight.profile, layer);
    else fill(figure, make("p", "note", "No flight, so no heights."));
  };
  redraw();
}
