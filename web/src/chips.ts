// The settings that have no field: allowed and caution zones, zones' own margins, and rally points.

import { button, byId, fill, make } from "./dom";
import { lift, LIFTS } from "./lifts";
import { rallyPins } from "./pins";
import { state, update, view } from "./state";
import { looks } from "./zones";

function chip(text: string, label: string, remove: () => void): HTMLElement {
  return make("li", "", make("span", "", text), button("×", remove, "quiet", label));
}

function show(): void {
  const { task, settings } = state.job;
  const lifts = LIFTS.flatMap((list) =>
    settings[list].map((selector) => {
      const name = looks.reply?.names[selector] ?? selector;
      const text = `${list === "allow" ? "Allowed" : "Caution"}: ${name}`;
      return chip(text, `Keep out of ${name} again`, () => lift(selector));
    }),
  );
  const margins = Object.entries(settings.margin_for).map(([zones, metres]) => {
    const remove = () => update(() => delete settings.margin_for[zones]);
    return chip(`${metres} m from ${zones}`, `Use the usual margin for ${zones}`, remove);
  });
  const pins = task === "route" || task === "survey" ? rallyPins() : [];
  const rally = pins.map(({ name, remove }) => chip(name, `Remove ${name.toLowerCase()}`, remove!));
  fill(byId("chips"), ...lifts, ...margins, ...rally);
}

export function startChips(): void {
  view(show, () => {
    const { allow, caution, margin_for: margins, rally } = state.job.settings;
    const shown = JSON.stringify([allow, caution, margins, rally.length, looks.reply?.names]);
    return [shown, state.job.task, rally];
  });
}
