// The start, the stops and the goal.

import type { MapStop, Place } from "./api";
import { button, byId, fill, make, onClick } from "./dom";
import { goTo } from "./fields";
import { toLatLng } from "./map";
import type { Pin } from "./pins";
import { set, state, update, view } from "./state";

type Stops = (MapStop | null)[];

export function moveStop(index: number, { lat, lon }: Place): void {
  set(`stops.${index}`, { ...state.job.stops[index], lat, lon });
}

export function setStops(stops: Stops): void {
  update(() => {
    state.job.stops = [...stops, null, null].slice(0, Math.max(stops.length, 2));
    for (const path of state.unread.keys()) if (path.startsWith("stops.")) state.unread.delete(path);
  });
}

/** Puts a stop between the two neighbours for which it is the least detour. */
export function insertStop(place: Place): void {
  const { stops } = state.job;
  const apart = (a: Place | null, b: Place | null) =>
    a && b ? toLatLng(a).distanceTo(toLatLng(b)) : 0;
  const detours = stops
    .slice(1)
    .map((to, at) => apart(stops[at], place) + apart(place, to) - apart(stops[at], to));
  setStops(stops.toSpliced(detours.indexOf(Math.min(...detours)) + 1, 0, place));
}

function isEnd(index: number): boolean {
  return index === 0 || index === state.job.stops.length - 1;
}

/** The places in the list of the stops that the task uses. A simulation has none on the way. */
function used(): number[] {
  const { task, stops } = state.job;
  return [...stops.keys()].filter((at) => task === "route" || (task === "traffic" && isEnd(at)));
}

/** The first stop that the user has yet to place. */
export function unplaced(): number | undefined {
  return used().find((index) => !state.job.stops[index]);
}

export function nameOfStop(index: number): string {
  if (!isEnd(index)) return `Stop ${index}`;
  return index ? "Goal" : "Start";
}

/** Such as "the goal", or "stop 2". */
export function inSentence(index: number): string {
  return `${isEnd(index) ? "the " : ""}${nameOfStop(index).toLowerCase()}`;
}

function lookOf(index: number): { className: string; letter: string } {
  if (!isEnd(index)) return { className: "pin via", letter: String(index) };
  return { className: "pin", letter: index ? "B" : "A" };
}

function remove(index: number): void {
  setStops(state.job.stops.toSpliced(index, 1));
}

export function stopPins(): Pin[] {
  const pin = (index: number): Pin => ({
    name: nameOfStop(index),
    at: state.job.stops[index]!,
    ...lookOf(index),
    move: (to) => moveStop(index, to),
    remove: isEnd(index) ? undefined : () => remove(index),
  });
  return used()
    .filter((index) => state.job.stops[index])
    .map(pin);
}

function duties(stop: MapStop | null): string {
  const { name, height, hold, photo, land } = stop ?? {};
  const all = [name, height && `${height} m`, hold && `holds ${hold} s`, photo && "photo", land && "lands"];
  return all.filter(Boolean).join(", ");
}

function mover(index: number, step: 1 | -1): HTMLButtonElement {
  const label = (at: number) => `Move ${inSentence(at)} ${step < 0 ? "up" : "down"}`;
  const swap = () => {
    const { stops } = state.job;
    setStops(stops.with(index, stops[index + step]).with(index + step, stops[index]));
    // The focus goes with the stop, so that the key can be pressed again.
    byId("stops").querySelector<HTMLElement>(`[title="${label(index + step)}"]`)?.focus();
  };
  const element = button(step < 0 ? "↑" : "↓", swap, "quiet", label(index));
  element.ariaDisabled = String(!(index + step in state.job.stops));
  if (element.ariaDisabled === "true") element.removeEventListener("click", swap);
  return element;
}

function row(index: number): HTMLElement {
  const { className, letter } = lookOf(index);
  const field = Object.assign(make("input", ""), {
    ariaLabel: nameOfStop(index),
    placeholder: `${nameOfStop(index)}: latitude, longitude`,
    autocomplete: "off",
  });
  Object.assign(field.dataset, { field: `stops.${index}`, as: "place" });
  const cross = button("×", () => remove(index), "quiet", `Remove ${inSentence(index)}`);
  const tools = used().length > 2 ? [mover(index, -1), mover(index, 1), cross] : [];
  const about = duties(state.job.stops[index]);
  return make("li", "", make("span", className, letter), field, ...tools, about && make("small", "", about));
}

export function startStops(): void {
  view(
    () => fill(byId("stops"), ...used().map(row)),
    () => [JSON.stringify(used().map((index) => [index, duties(state.job.stops[index])]))],
  );
  onClick("add-stop", () => {
    setStops(state.job.stops.toSpliced(-1, 0, null));
    goTo(`stops.${state.job.stops.length - 2}`);
  });
  onClick("reverse", () => setStops(state.job.stops.toReversed()));
  onClick("clear", () => setStops([]));
}
