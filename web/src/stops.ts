// The start, the stops and the goal: pins on the map and fields in the panel.

import L from "leaflet";
import type { Place } from "./api";
import { button, byId, fill, make } from "./dom";
import { icon, map, prompt, toLatLng, toPlace } from "./map";
import { changed, on, state } from "./state";

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const layer = L.layerGroup();
let rows: { pin: L.Marker; field: HTMLInputElement }[] = [];

export function moveStop(index: number, place: Place | null): void {
  state.stops[index] = place;
  changed("stops");
}

export function setStops(stops: (Place | null)[]): void {
  state.stops = stops;
  changed("stops");
}

/** Puts a stop between the two neighbours for which it is the least detour. */
export function insertStop(place: Place): void {
  const { stops } = state;
  const apart = (a: Place | null, b: Place | null) =>
    a && b ? toLatLng(a).distanceTo(toLatLng(b)) : 0;
  const detours = stops
    .slice(1)
    .map((to, at) => apart(stops[at], place) + apart(place, to) - apart(stops[at], to));
  setStops(stops.toSpliced(detours.indexOf(Math.min(...detours)) + 1, 0, place));
}

/** A simulation flies from the start to the goal, with no stops. */
function isUsed(index: number): boolean {
  return state.tab !== "traffic" || index === 0 || index === state.stops.length - 1;
}

/** The first stop that the user has yet to place, or -1. */
export function unplaced(): number {
  return state.tab === "mission"
    ? -1
    : state.stops.findIndex((stop, index) => !stop && isUsed(index));
}

function names(index: number): { short: string; long: string } {
  if (index === 0) return { short: "A", long: "Start" };
  if (index === state.stops.length - 1) return { short: "B", long: "Goal" };
  return { short: String(index), long: `Stop ${index}` };
}

function parse(text: string): Place | undefined {
  const numbers = text
    .trim()
    .split(/[,;\s]+/)
    .map(Number);
  const [lat, lon] = numbers;
  return numbers.length === 2 && Math.abs(lat) <= 90 && Math.abs(lon) <= 180
    ? { lat, lon }
    : undefined;
}

function makePin(index: number, className: string): L.Marker {
  const { short, long } = names(index);
  const title = `${long}: drag it, or press the arrow keys`;
  const options = { title, draggable: true, autoPan: true, zIndexOffset: 1000 };
  const pin = L.marker([0, 0], { icon: icon(className, short), ...options });
  pin.on("drag dragend", ({ type }) => {
    state.dragging = type === "drag";
    moveStop(index, toPlace(pin.getLatLng()));
  });
  pin.on("keydown", (event) => {
    const key = (event as L.LeafletKeyboardEvent).originalEvent;
    if (!(key.key in ARROWS)) return;
    L.DomEvent.stop(key);
    const step = L.point(ARROWS[key.key]).multiplyBy(key.shiftKey ? 40 : 5);
    const moved = map.unproject(map.project(pin.getLatLng()).add(step));
    map.panInside(moved, { padding: [40, 40] });
    moveStop(index, toPlace(moved));
  });
  return pin;
}

function makeField(index: number): HTMLInputElement {
  const field = make("input", "");
  field.ariaLabel = names(index).long;
  field.placeholder = `${names(index).long}: latitude, longitude`;
  field.addEventListener("change", () => {
    const place = parse(field.value);
    const isBad = !place && field.value.trim() !== "";
    field.setCustomValidity(isBad ? "Give degrees, latitude first, such as 47.95, 15.90" : "");
    if (!field.reportValidity()) return;
    moveStop(index, place ?? null);
    if (place) map.panInside(toLatLng(place), { padding: [60, 60] });
  });
  return field;
}

function rebuild(): void {
  layer.clearLayers();
  const list = fill(byId("stops"));
  rows = state.stops.map((_, index) => {
    const { short, long } = names(index);
    const isEnd = index === 0 || index === state.stops.length - 1;
    const [className, field] = [isEnd ? "pin" : "pin via", makeField(index)];
    const remove = () => setStops(state.stops.toSpliced(index, 1));
    const cross = !isEnd && button("×", remove, "quiet", `Remove ${long.toLowerCase()}`);
    list.append(make("li", "", make("span", className, short), field, cross));
    return { pin: makePin(index, className), field };
  });
}

/** Asks for the stop that is missing, if one is. */
export function promptForStop(): void {
  const index = unplaced();
  const name = names(index).long.toLowerCase();
  prompt(index >= 0 && `Click the map to place ${name.includes(" ") ? name : `the ${name}`}`);
}

function show(): void {
  if (rows.length !== state.stops.length) rebuild();
  state.stops.forEach((stop, index) => {
    const { pin, field } = rows[index];
    field.value = stop ? `${stop.lat}, ${stop.lon}` : "";
    field.setCustomValidity("");
    field.parentElement!.hidden = !isUsed(index);
    if (!stop || !isUsed(index)) layer.removeLayer(pin);
    else if (!state.dragging) pin.setLatLng(toLatLng(stop)).addTo(layer);
  });
  if (state.tab === "mission") layer.remove();
  else layer.addTo(map);
  promptForStop();
}

export function startStops(): void {
  on(["stops", "tab"], show);
  byId("add-stop").addEventListener("click", () => {
    setStops(state.stops.toSpliced(-1, 0, null));
    rows.at(-2)!.field.focus();
  });
  byId("reverse").addEventListener("click", () => setStops(state.stops.toReversed()));
  byId("clear").addEventListener("click", () => setStops([null, null]));
}
