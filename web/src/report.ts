// The pieces that every result is told with.

import type { Remarks, Unchecked } from "./api";
import { type Child, make } from "./dom";
import { openFile } from "./state";
import { clock, count, duration, listed, metres, percent, sentence, whole } from "./words";

/** What a reply says of a flight, with the names of the zones in it. */
export type Named = Remarks & { names: Record<string, string> };

const UNCHECKED: Record<Unchecked, string> = {
  zones: "zones, as none that are open seem to cover this place and time",
  ground: "whether it meets the ground",
  airframe: "a wing's turns and climb-out",
  endurance: "whether the battery lasts",
  landing: "the landing, as it ends in the air",
  lost_link: "a return after a lost link",
  home: "the way from the take-off point, which the file does not hold",
  finish: "what follows the last waypoint, which the file does not say",
};

export function headline(good: boolean, text: string): HTMLElement {
  return make("p", good ? "headline good" : "headline bad", text);
}

export function figures(values: Record<string, string>): HTMLElement {
  const figure = ([name, value]: [string, string]) =>
    make("div", "", make("dt", "", name), make("dd", "", value));
  return make("dl", "figures", ...Object.entries(values).map(figure));
}

export function clearance({ clearance_m: least, zones_crossed: crossed }: Remarks): string {
  if (least !== null) return metres(least);
  return crossed.length ? "nothing blocks" : "no zone";
}

/** The time from take-off to landing. */
export function flightTime(seconds: number | null): string {
  return seconds === null ? "no end" : duration(seconds);
}

const closed = (text: string) => text.replace(/[^.…?]$/, "$&.");

export function warning(text: string, kind: "warning" | "error" = "warning"): HTMLElement {
  return make("p", kind, closed(text.split("\nhint: ").map(sentence).join(". ")));
}

export function note(text: string): HTMLElement {
  return make("p", "note", closed(sentence(text)));
}

export function warnings(texts: string[]): Child[] {
  const madeUp = openFile("example") && warning("These zones are made up. Never fly by them.");
  return [madeUp, ...[...new Set(texts)].map((text) => warning(text))];
}

/** The stretches of `returns`, with those of different zones joined where they overlap. */
function joined(returns: Remarks["returns"]): [from: number, to: number][] {
  const stretches: [number, number][] = [];
  for (const { from_m: from, to_m: to } of returns.toSorted((a, b) => a.from_m - b.from_m)) {
    const last = stretches.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else stretches.push([from, to]);
  }
  return stretches;
}

function returnsInConflict({ returns, names }: Named): Child {
  if (!returns.length) return null;
  const met = new Set(returns.map(({ zone }) => (zone === null ? "the ground" : names[zone] ?? zone)));
  const stretches = joined(returns).map(([from, to]) => `${whole(from)} to ${whole(to)} m`);
  return warning(
    `after a lost link, a straight return meets ${listed([...met])} from ${listed(stretches, 3)} ` +
      `along the flight, shown in yellow\nhint: a rally point may help`,
  );
}

function charge({ reserve }: Remarks): string | null {
  if (!reserve) return null;
  const { on_landing: left, after_worst_return: worst, required } = reserve;
  const returned = worst === null ? "" : `, and ${percent(worst)} after the worst return`;
  return `${percent(left)} of the charge is left on landing${returned}; the reserve is ${percent(required)}`;
}

export function terms({ terms: all, names }: Partial<Named>): Child[] {
  return (all ?? []).map(({ zone, conditions, contact, permit }) => {
    const words = [permit, conditions, contact].filter(Boolean).join("; ");
    return words && note(`${names?.[zone] ?? zone}: ${words}`);
  });
}

export function remarks(result: Named): Child[] {
  const { departure_window: window, unchecked, skipped, return_height_m: returnHeight } = result;
  const crossed = result.zones_crossed.map((it) => `${it.name || it.zone} (${it.reason})`);
  const said = [
    crossed.length > 0 && `crosses ${listed(crossed)}`,
    window && `holds for departures from ${clock(window.earliest)} to ${clock(window.latest)} UTC`,
    charge(result),
    returnHeight !== null && `the least safe return height is ${whole(returnHeight)} m`,
    unchecked.length > 0 && `not checked: ${unchecked.map((it) => UNCHECKED[it]).join("; ")}`,
    skipped.length > 0 && `${count(skipped.length, "record")} gave no zone, and cannot block`,
    ...result.notes,
  ];
  return [
    ...warnings(result.warnings),
    returnsInConflict(result),
    ...said.map((text) => text && note(text)),
    ...terms(result),
  ];
}
