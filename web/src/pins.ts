// The places in the job, as pins that can be dragged.

import L from "leaflet";
import type { Place } from "./api";
import { icon, map, toLatLng, toPlace } from "./map";
import { state, update, view } from "./state";

export interface Pin {
  /** No two pins have the same. */
  name: string;
  at: Place;
  className: string;
  letter?: string;
  move(to: Place): void;
  remove?: () => void;
}

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

let pins = new Map<string, Pin>();
const markers = new Map<string, L.Marker>();

function makeMarker({ name, at, className, letter }: Pin): L.Marker {
  const title = `${name}: drag it, or press the arrow keys`;
  const options = { title, draggable: true, autoPan: true, pane: "pins" };
  const marker = L.marker(toLatLng(at), { icon: icon(className, letter), ...options });
  marker.on("drag dragend", ({ type }) => {
    state.isDragging = type === "drag";
    pins.get(name)!.move(toPlace(marker.getLatLng()));
  });
  marker.on("keydown", (event) => {
    const key = (event as L.LeafletKeyboardEvent).originalEvent;
    if (key.key === "Delete") pins.get(name)!.remove?.();
    if (!(key.key in ARROWS)) return;
    L.DomEvent.stop(key);
    const step = L.point(ARROWS[key.key]).multiplyBy(key.shiftKey ? 40 : 5);
    const moved = map.unproject(map.project(marker.getLatLng()).add(step));
    map.panInside(moved, { padding: [40, 40] });
    pins.get(name)!.move(toPlace(moved));
  });
  return marker.addTo(map);
}

function show(wanted: Pin[]): void {
  pins = new Map(wanted.map((pin) => [pin.name, pin]));
  for (const [name, marker] of markers) {
    if (pins.has(name)) continue;
    marker.remove();
    markers.delete(name);
  }
  for (const pin of wanted) {
    const [marker, at] = [markers.get(pin.name), toLatLng(pin.at)];
    if (!marker) markers.set(pin.name, makeMarker(pin));
    else if (!state.isDragging && !marker.getLatLng().equals(at)) marker.setLatLng(at);
  }
}

export function rallyPins(): Pin[] {
  const { rally } = state.job.settings;
  return rally.map(([lat, lon], index) => ({
    name: `Rally point ${index + 1}`,
    at: { lat, lon },
    className: "pin rally",
    letter: `R${index + 1}`,
    move: (to) => update(() => (rally[index] = [to.lat, to.lon])),
    remove: () => update(() => rally.splice(index, 1)),
  }));
}

export function startPins(wanted: () => Pin[]): void {
  view(() => show(wanted()));
}
