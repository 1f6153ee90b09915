// The pieces that every result is shown with: figures, remarks, failures, downloads, the command.

import type L from "leaflet";
import { download, type Failure, type Remarks } from "./api";
import { button, byId, type Child, fill, make, metres, sentence } from "./dom";
import { map, mark, toLatLng } from "./map";
import { lift, on, openFile, state } from "./state";
import { moveStop } from "./stops";
import { outline } from "./zones";

/** The most zones for which a failure offers a button. */
const MOST_OFFERED = 3;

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

export function clearance(least: number | null): string {
  return least === null ? "no zone" : metres(least);
}

export function warning(text: string): HTMLElement {
  return make("p", "warning", sentence(text.replaceAll("\nhint: ", ". ")));
}

export function remarks({ warnings, notes = [], departure_window: window }: Remarks): Child[] {
  const clock = (time: string) => UTC.format(new Date(time));
  const holds =
    window && `holds for departures from ${clock(window.earliest)} to ${clock(window.latest)} UTC`;
  const said = holds ? [holds, ...notes] : notes;
  const madeUp = openFile("example") && warning("These zones are made up. Never fly by them.");
  return [
    madeUp,
    ...warnings.map(warning),
    ...said.map((note) => make("p", "note", `${sentence(inPage(note))}.`)),
  ];
}

/** The library names the command's options, and here they are fields. */
function inPage(text: string): string {
  return text
    .replaceAll(/--ground or --terrain|--terrain or --ground/g, "a ground level or terrain")
    .replaceAll("another --depart", "another departure")
    .replaceAll("--depart", "a departure")
    .replaceAll("pass --allow for", "allow")
    .replaceAll("pass --allow", "allow")
    .replaceAll(" with --terrain", "")
    .replaceAll("--via stop", "stop")
    .replaceAll(/--(margin|height)\b/g, "$1");
}

/** `failure` in words, with the ways out. If there is a `layer`, it is marked at its place. */
export function explain(failure: Failure, layer?: L.LayerGroup): HTMLElement {
  const [cause, ...hints] = inPage(failure.error).split("\nhint: ").map(sentence);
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
  const notes = [detail, ...hints].map((note) => note && make("p", "note", `${sentence(note)}.`));
  const words = [headline(false, gist), ...notes];
  return make("div", "failure", ...words, make("div", "row", ...actions));
}

const PURPOSES: Record<string, string> = {
  plan: "A mission for QGroundControl",
  waypoints: "A mission for Mission Planner",
  svg: "A picture",
};

/** Fills `holder` with a button for each of `formats`, in which `api/path` answers `body`. */
export function offer(
  holder: HTMLElement,
  path: string,
  stem: string,
  formats: string,
  body: object,
) {
  const trouble = make("div", "result");
  const save = async (format: string) => {
    const failure = await download(path, `${stem}.${format}`, { ...body, format });
    fill(trouble, failure ? explain(failure) : null);
  };
  const buttons = formats.split(" ").map((format, index) => {
    const element = button(`.${format}`, () => save(format), index ? "" : "primary");
    return Object.assign(element, {
      title: PURPOSES[format] ?? "",
      ariaLabel: `Download .${format}`,
    });
  });
  fill(holder, make("h2", "", "Download"), make("div", "row", ...buttons), trouble);
}

/** Waits for `work`, and dims `element` if that takes long enough to notice. */
export async function busy<T>(element: HTMLElement, work: Promise<T>): Promise<T> {
  element.ariaBusy = "true";
  return work.finally(() => (element.ariaBusy = "false"));
}
