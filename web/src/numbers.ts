// Numbered marks that step aside for each other, each with a line to its place.

import L from "leaflet";
import type { Place } from "./api";
import { RED } from "./looks";
import { icon, map, thin, toLatLng } from "./map";

/** The room that one number takes, in pixels. */
const ROOM_PX = 27;

/** The spot nearest to `wanted`, on rings about it, that none of `taken` covers. */
function freeSpot(wanted: L.Point, taken: L.Point[]): L.Point {
  const isFree = ({ x, y }: L.Point) =>
    taken.every((it) => Math.max(Math.abs(it.x - x), Math.abs(it.y - y)) >= ROOM_PX - 1);
  for (let ring = 0; ; ring++) {
    const steps = Math.max(1, 8 * ring);
    for (let step = 0; step < steps; step++) {
      const angle = (2 * Math.PI * step) / steps;
      const spot = wanted.add(L.point(Math.cos(angle), Math.sin(angle)).multiplyBy(ring * ROOM_PX));
      if (isFree(spot)) return spot;
    }
  }
}

/** The numbers from 1 at `places`. They also leave the places `others` free. */
export function numbered(places: Place[], others: Place[] = []): L.Layer {
  const group = L.layerGroup();
  const arrange = () => {
    const taken = others.map((place) => map.project(toLatLng(place)));
    group.clearLayers();
    places.map(toLatLng).forEach((at, index) => {
      taken.push(freeSpot(map.project(at), taken));
      const spot = map.unproject(taken.at(-1)!);
      const options = { icon: icon("conflict", String(index + 1)), interactive: false, keyboard: false };
      group.addLayer(thin([[at, spot]], { color: RED })).addLayer(L.marker(spot, options));
    });
  };
  arrange();
  group.on("add", () => map.on("zoomend", arrange));
  return group.on("remove", () => map.off("zoomend", arrange));
}
