// Saving files. A result's file is made from the very question that the page shows the answer to.

import { DRONES } from "./api";
import { addOptions, button, byId, type Child, fill, make, onClick } from "./dom";
import { explain } from "./failure";
import { goTo } from "./fields";
import { fetchButton, whatIsFetched } from "./ground";
import { note, warning } from "./report";
import { type Download, failed, posting, requestFile } from "./requests";
import { complaints, result, task } from "./result";
import { knowsGround, notify, state, update, view } from "./state";
import { MISSIONS } from "./task";
import { heed } from "./workspace";

const list = byId<HTMLSelectElement>("format");

/** What the last press of Download gave. It is shown only while the inputs are those that it had. */
let outcome: { inputs: string; words: Child[] } | undefined;

function inputs(): string {
  return JSON.stringify([result.wanted?.key, state.format, state.job.brief]);
}

function tell(...words: Child[]): void {
  update(() => (outcome = { inputs: inputs(), words }));
}

function save({ name, content }: Download): void {
  const href = URL.createObjectURL(content);
  Object.assign(make("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function askForGround(): void {
  const level = button("Set the ground", () => goTo("settings.ground"));
  tell(
    warning("a mission needs the ground under it\nhint: give its altitude if it is level"),
    make("div", "row", level, fetchButton()),
    note(whatIsFetched()),
  );
}

async function download(): Promise<void> {
  const [pressedAt, { format }] = [inputs(), state];
  const hasChanged = () => inputs() !== pressedAt;
  const overtaken = () => tell(warning("nothing was saved, as the job or its files changed"));
  tell(note("making the file…"));
  const answer = await result.settled();
  if (hasChanged()) return overtaken();
  if (!answer || failed(answer.reply)) return tell(warning("there is no result to download"));
  const isMission = state.job.task !== "traffic" && format in MISSIONS;
  if (isMission && !knowsGround()) return askForGround();
  const { path, body, revision } = answer.asked;
  const brief = format === "briefing" ? state.job.brief : undefined;
  const file = await requestFile(path, posting({ ...body, revision, format, brief }));
  if (failed(file)) await heed(file);
  if (hasChanged()) return overtaken();
  if (failed(file)) return tell(explain(file));
  save(file);
  tell(note(`saved ${file.name}`), ...file.warnings.map((text) => warning(text)));
}

/** Saves what is no result, such as a file's zones. */
export async function saveFile(path: string, init: RequestInit, name?: string): Promise<void> {
  const file = await requestFile(path, init);
  if (failed(file)) return heed(file).then(() => notify("error", file.error));
  save({ ...file, name: name ?? file.name });
  for (const text of file.warnings) notify("warning", text);
}

async function saveJob(): Promise<void> {
  const [complaint] = complaints();
  if (complaint) return notify("error", `the job is not saved\nhint: ${complaint[1]}`);
  await saveFile("job", posting({ ...state.job, revision: state.workspace.revision }));
}

function showFormats(): void {
  const formats = task().formats();
  fill(list, ...Object.entries(formats).map(([format, name]) => new Option(name, format)));
  if (!(state.format in formats)) update(() => ([state.format] = Object.keys(formats)));
  list.value = state.format;
}

export function startDownloads(): void {
  addOptions("drone", DRONES);
  view(showFormats, () => [state.job.task]);
  const current = () => (outcome?.inputs === inputs() ? outcome : (outcome = undefined));
  view(
    () => fill(byId("saved"), ...(current()?.words ?? [])),
    () => [current()],
  );
  list.addEventListener("change", () => update(() => (state.format = list.value)));
  onClick("download", download);
  onClick("save-job", saveJob);
}
