// The pieces that every result is shown with: figures, remarks, failures, downloads, the command.

import type L from "leaflet";
import type { Remarks, Unchecked } from "./api";
import { button, byId, type Child, duration, fill, make, metres, sentence } from "./dom";
import { map, mark, toLatLng } from "./map";
import { download, type Trouble } from "./requests";
import { lift, on, openFile, state } from "./state";
import { moveStop } from "./stops";
import { outline } from "./zones";

/** The most zones for which a failure offers a button. */
const MOST_OFFERED = 3;
/** The most crossed zones that are named. */
const MOST_CROSSED = 5;

const UNCHECKED: Record<Unchecked, string> = {
  zones: "zones, as none are open",
  ground: "whether it meets the ground",
  airframe: "a wing's turns and climb-out",
  endurance: "whether the battery lasts",
  landing: "the landing, as it ends in the air",
  lost_link: "a return after a lost link",
};

const UTC = new Intl.DateTimeFormat("en-GB", {
  dateStyle: "medium",
  timeStyle: "medium",
  timeZone: "UTC",
});

const commands: Record<string, string | undefined> = {};

export function setCommand(tab: string, command?: string): void {
  commands[tab] = command;
  // The line may wrap between options, but not at the dashes within one.
  const options = commands[state.tab]?.split(/ (?=--)/) ?? [];
  fill(byId("command"), ...options.flatMap((option) => [" ", make("span", "", option)]).slice(1));
  byId("copy").disabled = !commands[state.tab];
  byId("copy").textContent = "Copy";
}

export function startCommand(): void {
  on(["tab"], () => setCommand(state.tab, commands[state.tab]));
  byId("copy").addEventListener("click", async () => {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = "Copied";
  });
}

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

export function warning(text: string): HTMLElement {
  return make("p", "warning", sentence(text.replaceAll("\nhint: ", ". ")));
}

export function note(text: string): HTMLElement {
  return make("p", "note", `${sentence(text)}.`);
}

export function warnings(texts: string[]): Child[] {
  const madeUp = openFile("example") && warning("These zones are made up. Never fly by them.");
  return [madeUp, ...texts.map(warning)];
}

function crossings({ zones_crossed: crossed }: Remarks): string {
  const named = crossed.slice(0, MOST_CROSSED).map((it) => `${it.name || it.zone} (${it.reason})`);
  const more = crossed.length > MOST_CROSSED ? ` and ${crossed.length - MOST_CROSSED} more` : "";
  return named.length ? `crosses ${named.join(", ")}${more}` : "";
}

export function remarks(result: Remarks): Child[] {
  const { departure_window: window, unchecked, notes } = result;
  const clock = (time: string) => UTC.format(new Date(time));
  const holds =
    window && `holds for departures from ${clock(window.earliest)} to ${clock(window.latest)} UTC`;
  const skipped =
    unchecked.length > 0 && `Not checked: ${unchecked.map((it) => UNCHECKED[it]).join("; ")}`;
  const said = [crossings(result), holds, skipped, ...notes];
  return [...warnings(result.warnings), ...said.map((text) => text && note(text))];
}

/** `failure` in words, with the ways out. If there is a `layer`, it is marked at its place. */
export function explain(failure: Trouble, layer?: L.LayerGroup): HTMLElement {
  const [cause, ...hints] = failure.error.split("\nhint: ").map(sentence);
  const { at, zones = [], nearest_clear: clear } = failure;
  const blocked = state.stops.findIndex((stop) => stop?.lat === at?.lat && stop?.lon === at?.lon);
  if (layer) {
    outline(zones, layer);
    const short = cause.replace(/ \(.*|: .*/, "");
    if (at) layer.addLayer(mark(at, "fault")).addLayer(mark(at, "callout", short, 2000));
    if (clear) layer.addLayer(mark(clear, "clear-spot"));
  }
  const isHidden = at && layer && !map.getBounds().contains(toLatLng(at));
  const actions = [
    clear &&
      blocked >= 0 &&
      button("Move to the nearest clear point", () => moveStop(blocked, clear)),
    isHidden && button("Show the place", () => map.panTo(toLatLng(at))),
    ...zones.slice(0, MOST_OFFERED).map((id) => button(`Allow ${id}`, () => lift(id, "allow"))),
  ];
  const [, gist = cause, detail] = /^(.*?) \((.*)\)$/.exec(cause) ?? [];
  const notes = [detail, ...hints].map((text) => text && note(text));
  const words = [headline(false, gist), ...notes];
  return make("div", "failure", ...words, make("div", "row", ...actions));
}

const PURPOSES: Record<string, string> = {
  plan: "A mission for QGroundControl, with its fence",
  waypoints: "A mission for Mission Planner",
  "fence.waypoints": "The fence for Mission Planner",
  "rally.waypoints": "The rally points for Mission Planner",
  svg: "A picture",
};

/** What can be downloaded of a result: `api/path` answers `body` in each of the formats. */
export interface Downloads {
  path: string;
  body: object;
  stem: string;
  /** The formats that an aircraft flies. */
  missions?: string[];
  others?: string[];
  /** Whether the ground is unknown, so that no mission can be written. */
  lacksGround?: boolean;
}

function groundWanted(): HTMLElement {
  const set = button("Set the ground", () => byId("ground").focus());
  return make("p", "warning wanted", make("span", "", "A mission needs the ground under it."), set);
}

function missionPlannerNote(missions: string[]): Child {
  const lists = [
    missions.includes("fence.waypoints") && ".fence.waypoints for the fence",
    missions.includes("rally.waypoints") && ".rally.waypoints for the rally points",
  ].filter(Boolean);
  return lists.length > 0 && note(`Beside .waypoints, Mission Planner needs ${lists.join(" and ")}`);
}

/** Fills `holder` with a button for each format. */
export function offer(holder: HTMLElement, downloads: Downloads): void {
  const { path, body, stem, missions = [], others = [], lacksGround = false } = downloads;
  const trouble = make("div", "result");
  const save = async (format: string) => {
    const failure = await download(path, `${stem}.${format}`, { ...body, format });
    fill(trouble, failure ? explain(failure) : null);
  };
  const buttonFor = (format: string) => {
    const isFirst = format === (missions[0] ?? others[0]);
    const element = button(`.${format}`, () => save(format), isFirst ? "primary" : "");
    return Object.assign(element, {
      title: PURPOSES[format] ?? "",
      ariaLabel: `Download .${format}`,
      disabled: lacksGround && missions.includes(format),
    });
  };
  fill(
    holder,
    make("h2", "", "Download"),
    make("div", "row", ...missions.map(buttonFor)),
    lacksGround ? groundWanted() : missionPlannerNote(missions),
    make("div", "row", ...others.map(buttonFor)),
    trouble,
  );
}

/** Waits for `work`, and dims `element` if that takes long enough to notice. */
export async function busy<T>(element: HTMLElement, work: Promise<T>): Promise<T> {
  element.ariaBusy = "true";
  return work.finally(() => (element.ariaBusy = "false"));
}
