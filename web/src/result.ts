// The result of the open tab: asked for by the state, and shown in words, on the map and as a command.

import L from "leaflet";
import type { CommandLine, Task } from "./api";
import { button, byId, type Child, fill, make, onClick } from "./dom";
import { explain, markFailure } from "./failure";
import { fieldAt, goTo, nameOf } from "./fields";
import type { Flight } from "./flight";
import { retryButton } from "./ground";
import { Inquiry } from "./inquiry";
import { fit, map, toLatLng } from "./map";
import { mission } from "./mission";
import { showProfile } from "./profile";
import { note, warnings } from "./report";
import { failed, OFFLINE } from "./requests";
import { route } from "./route";
import { knowsGround, state, view } from "./state";
import { survey } from "./survey";
import type { TaskView } from "./task";
import { traffic } from "./traffic";
import { fitZones, looks } from "./zones";

type Reply = { command: CommandLine };

/** A result that is out of date fades, unless the next comes sooner than this. */
const FADE_AFTER_MS = 200;

const TASKS: Record<Task, TaskView<Reply>> = { route, survey, mission, traffic };
const layer = L.layerGroup().addTo(map);

export function task(): TaskView<Reply> {
  return TASKS[state.job.task];
}

export const result = new Inquiry<Reply>(() => {
  const question = task().question();
  return state.unread.size || typeof question === "string" ? undefined : question;
});

/** What the user must do about each field that the job does not hold, by its path. */
export function complaints(): [path: string, words: string][] {
  return [...state.unread].map(([path, { remedy }]) => [path, `“${nameOf(fieldAt(path)!)}”: ${remedy}`]);
}

/** What stands in the place of an answer. */
function withoutAnswer(): Child[] {
  const question = task().question();
  if (!state.isOnline) return [explain(OFFLINE)];
  if (state.unread.size) {
    return complaints().map(([path, words]) => button(words, () => goTo(path), "plain warning"));
  }
  if (typeof question !== "string") return [note("working…")];
  return [note(question), ...(task().offers?.() ?? [])];
}

function inWords(): Child[] {
  const reply = result.answer?.reply;
  if (reply && !failed(reply)) return task().describe(reply);
  // Bad input with a place is a gap in the terrain.
  const again = reply?.status === "bad_input" && reply.at && retryButton();
  const ofFiles = warnings([...(looks.reply?.warnings ?? []), ...(reply?.warnings ?? [])]);
  return [...(reply ? [explain(reply, again)] : withoutAnswer()), ...ofFiles];
}

function draw(): void {
  const reply = result.answer?.reply;
  layer.clearLayers();
  if (reply && failed(reply)) markFailure(reply, layer);
  else if (reply) task().draw(reply, layer);
  showProfile(result.reply && "profile" in result.reply ? (result.reply as Flight) : undefined, layer);
  // The line may wrap between options, but not at the dashes within one.
  const options = reply?.command?.split(/ (?=--)/) ?? [];
  fill(byId("command"), ...options.flatMap((option) => [" ", make("span", "", option)]).slice(1));
  byId("copy").textContent = "Copy";
}

let fading: number | undefined;

/** A timer and not a delay in the style, which would restyle the page at each step of a drag. */
function showPending(): void {
  const { classList } = document.body;
  byId("result").ariaBusy = String(result.isPending);
  clearTimeout(fading);
  if (result.isPending) fading = setTimeout(() => classList.add("pending"), FADE_AFTER_MS);
  else classList.toggle("pending", false);
}

/** Brings the pins and the result into view, or else the zones. */
export async function fitResult(): Promise<void> {
  const pins = task().pins();
  const corners = [...pins.map((pin) => toLatLng(pin.at)), ...task().corners(result.reply)];
  if (corners.length > 1) fit(corners);
  else await fitZones();
}

export function startResult(): void {
  result.start();
  const lack = () => (result.reply ? "" : JSON.stringify([complaints(), task().question()]));
  view(
    () => fill(byId("result"), ...inWords()),
    () => [result.answer, state.isOnline, result.answer ? "" : lack(), result.reply ?? looks.answer],
  );
  view(draw, () => [result.answer]);
  view(showPending, () => [result.isPending]);
  // Through a failure the strip keeps its room, so that the map does not jump under a pin.
  const hasProfile = () => knowsGround() && ["route", "survey"].includes(state.job.task);
  view(
    () => (byId("profile").hidden = !hasProfile()),
    () => [hasProfile()],
  );
  onClick("fit", fitResult);
  onClick("copy", async () => {
    const command = (await result.settled())?.reply.command;
    if (!command) return;
    await navigator.clipboard.writeText(command);
    byId("copy").textContent = "Copied";
  });
}
