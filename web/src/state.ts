// What the user has chosen, and who is told when it changes.

import type { FileKind, FilesReply, FlightOptions, OpenFile, Place } from "./api";

/** What is left out has its default. */
export type Settings = Partial<FlightOptions> & Pick<FlightOptions, "allow" | "caution">;

export const state = {
  /** Tells one run of the server from the next. */
  run: "",
  tab: "route",
  /** The start, any stops and the goal. One that is not placed yet is null. */
  stops: [null, null] as (Place | null)[],
  settings: { allow: [], caution: [] } as Settings,
  files: [] as OpenFile[],
  dragging: false,
};

type Topic = "tab" | "stops" | "settings" | "files";

const events = new EventTarget();

export function on(topics: Topic[], listener: () => unknown): void {
  for (const topic of topics) events.addEventListener(topic, () => listener());
}

export function changed(topic: Topic): void {
  events.dispatchEvent(new Event(topic));
}

export function setFiles({ revision, files }: FilesReply): void {
  Object.assign(state, { run: revision.split("-")[0], files });
  changed("files");
}

export function openFile(kind: FileKind): OpenFile | undefined {
  return state.files.find((file) => file.kind === kind);
}

/** The stops, once the start and the goal are both placed. */
export function itinerary(): Place[] | undefined {
  const { stops } = state;
  return stops[0] && stops.at(-1) ? stops.filter((stop) => stop !== null) : undefined;
}

/** The settings to send. Terrain takes the place of level ground. */
export function settings(): Settings {
  return { ...state.settings, planner: "exact", ...(openFile("terrain") && { ground: null }) };
}

/** Puts `selector` among the allowed zones, the caution zones, or neither. */
export function lift(selector: string, list?: "allow" | "caution"): void {
  for (const name of ["allow", "caution"] as const) {
    const others = state.settings[name].filter((word) => word !== selector);
    state.settings[name] = name === list ? [...others, selector] : others;
  }
  changed("settings");
}

export function showTab(tab: string): void {
  state.tab = tab;
  changed("tab");
}
