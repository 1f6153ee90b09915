// Why there is no flight: in words with the ways out, and marked at its place.

import type L from "leaflet";
import type { Place, Remedy } from "./api";
import { button, type Child, make } from "./dom";
import { fieldAt, goTo } from "./fields";
import { lift } from "./lifts";
import { map, mark, toLatLng } from "./map";
import { NOTATIONS } from "./notations";
import { headline, note, terms } from "./report";
import type { Trouble } from "./requests";
import { set, state } from "./state";
import { moveStop } from "./stops";
import { byName, sentence } from "./words";
import { outline } from "./zones";

/** The cause of `trouble`, the detail that it gives in brackets, and its hints. */
function partsOf({ error, names }: Trouble): [string, ...string[]] {
  const [cause, ...hints] = byName(error, names).split("\nhint: ");
  const [, gist = cause, detail = ""] = /^(.*?) \(([^()]*)\)$/.exec(cause) ?? [];
  return [sentence(gist), detail, ...hints];
}

function apply({ field, values: [value] }: Remedy): void {
  if (value === undefined) goTo(field);
  else if (field === "settings.allow") lift(value, "allow");
  else if (field === "settings.depart") set(field, NOTATIONS.time.read(value));
  else set(field, JSON.parse(value));
}

/** What moves the pin that stands at `at`, if one does. */
function moverOf(at: Place): ((to: Place) => void) | undefined {
  const isThere = (it: Place | null) =>
    it && Math.abs(it.lat - at.lat) < 1e-6 && Math.abs(it.lon - at.lon) < 1e-6;
  const { task, stops, survey } = state.job;
  if (task === "survey") return isThere(survey.from) ? (to) => set("survey.from", to) : undefined;
  const index = task === "route" ? stops.findIndex(isThere) : -1;
  return index < 0 ? undefined : (to) => moveStop(index, to);
}

export function explain(trouble: Trouble, ...otherActions: Child[]): HTMLElement {
  const [gist, ...more] = partsOf(trouble);
  const { at, nearest_clear: clear, remedies = [] } = trouble;
  const move = at && moverOf(at);
  const isOutOfView = at && !map.getBounds().contains(toLatLng(at));
  const canApply = ({ field, values }: Remedy) => values.length || fieldAt(field);
  const actions = [
    move && clear && button("Move to the nearest clear point", () => move(clear)),
    ...remedies.filter(canApply).map((remedy) => button(remedy.label, () => apply(remedy))),
    isOutOfView && button("Show the place", () => map.panTo(toLatLng(at))),
    ...otherActions,
  ];
  const notes = [...more.map((text) => text && note(text)), ...terms(trouble)];
  return make("div", "failure", headline(false, gist), make("div", "row", ...actions), ...notes);
}

export function markFailure(trouble: Trouble, layer: L.LayerGroup): void {
  const { at, culprits = [], nearest_clear: clear } = trouble;
  const short = partsOf(trouble)[0].replace(/ \(.*|: .*/, "");
  outline(culprits, layer);
  if (at) layer.addLayer(mark(at, "fault")).addLayer(mark(at, "callout", short, 2000));
  if (clear) layer.addLayer(mark(clear, "clear-spot"));
}
