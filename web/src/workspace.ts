// Follows the server's files, which other tabs change and a restart loses.

import type { FilesReply, FlightOptions } from "./api";
import { withdrawLifts } from "./lifts";
import { coalesced, failed, request, type Trouble } from "./requests";
import { notify, openFile, state, update } from "./state";
import { baseName, listed } from "./words";

const POLL_MS = 1000;
const STORE = "wideberth";
const EXAMPLE_FLIGHT = [
  { lat: 47, lon: 15 },
  { lat: 47.045, lon: 15.13 },
];

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** What tells one run of the server from the next. */
export function runOf({ revision }: FilesReply): string {
  return revision.split("-")[0];
}

function changesOf({ revision }: FilesReply): number {
  return Number(revision.split("-")[1]);
}

/** The example's stops mean nothing among other files, unless the user has moved them. */
export function dropExampleFlight(): void {
  if (isSame(state.job.stops, EXAMPLE_FLIGHT)) state.job.stops = [null, null];
}

/** Takes the options that a new run of the server was given, and its last run was not. */
function adoptOptions({ settings, defaults }: FilesReply): void {
  for (const key of Object.keys(settings) as (keyof FlightOptions)[]) {
    const isNew = [defaults, state.workspace.settings].every((it) => !isSame(it[key], settings[key]));
    if (isNew) Object.assign(state.job.settings, { [key]: structuredClone(settings[key]) });
  }
}

/** Whether the drawing is open again. Other tabs may be changing the files to the same end. */
async function redraw(name: string, text: string): Promise<boolean> {
  if (state.workspace.files.some((it) => baseName(it.name) === name)) return false;
  const answer = await openDrawing(name, text);
  return !failed(answer) || (answer.status === "stale" && redraw(name, text));
}

/** Opens this tab's drawings again after a restart, and names the other files that it lost. */
async function recover(before: FilesReply, drawings: Record<string, string>): Promise<void> {
  const lost: string[] = [];
  for (const { name, kind, sha256 } of before.files) {
    const namesake = state.workspace.files.find((it) => baseName(it.name) === baseName(name));
    if (kind === "example" || namesake?.sha256 === sha256) continue;
    if (!(name in drawings && (await redraw(name, drawings[name])))) lost.push(baseName(name));
  }
  if (lost.length) {
    notify("warning", `the server has restarted without ${listed(lost)}\nhint: open them again`);
  }
}

/** Makes `next` the page's files, unless it has seen later ones. */
export function take(next: FilesReply): void {
  const { workspace: before, drawings } = state;
  const isRestart = runOf(next) !== runOf(before);
  if (!isRestart && changesOf(next) <= changesOf(before)) return;
  const withdrawn = withdrawLifts(next, isRestart).map(baseName);
  const isOpen = ([name]: [string, string]) => next.files.some((it) => it.name === name);
  update(() => {
    if (isRestart) adoptOptions(next);
    state.workspace = next;
    state.drawings = Object.fromEntries(Object.entries(drawings).filter(isOpen));
    if (!openFile("example") && before.files.some((it) => it.kind === "example")) {
      dropExampleFlight();
    }
  });
  if (withdrawn.length) {
    notify("warning", `the zones of ${listed(withdrawn)} are no longer allowed: it has changed`);
  }
  if (isRestart) void recover(before, drawings);
}

const refresh = coalesced(async () => {
  const answer = await request<FilesReply>("files");
  if (!failed(answer)) take(answer);
  update(() => (state.isOnline = !failed(answer)));
});

/** Catches up with the server if `trouble` says that the page is behind it. */
export async function heed({ status }: Trouble): Promise<void> {
  if (status === "stale") await refresh();
  if (status === "offline") update(() => (state.isOnline = false));
}

/** Makes a call that changes the files, and takes the new ones. */
export async function change(path: string, init: RequestInit): Promise<FilesReply | Trouble> {
  const answer = await request<FilesReply>(path, init);
  if (failed(answer)) await heed(answer);
  else take(answer);
  return answer;
}

/** Opens a drawn zone, unless the files have changed: its name may then be taken. */
export async function openDrawing(name: string, text: string): Promise<FilesReply | Trouble> {
  const query = new URLSearchParams({ name, kind: "drawing", revision: state.workspace.revision });
  const answer = await change(`files?${query}`, { method: "POST", body: text });
  if (!failed(answer)) state.drawings[name] = text;
  return answer;
}

const poll = coalesced(async () => {
  const response = await fetch("api/revision").catch(() => undefined);
  const revision = await response?.json().catch(() => undefined);
  if (revision !== state.workspace.revision || !state.isOnline) await refresh();
});

/** Gives up all that the user has chosen in this tab. */
export function newJob(): void {
  state.job = structuredClone(state.workspace.start);
  state.unread.clear();
  if (openFile("example")) state.job.stops = structuredClone(EXAMPLE_FLIGHT);
  if (openFile("traffic")) state.job.task = "traffic";
  if (openFile("mission")) state.job.task = "mission";
}

/** Fills the state: as this tab last had it, or else from the server's `first` answer. */
export function restore(first: FilesReply): void {
  const stored = sessionStorage.getItem(STORE);
  state.workspace = first;
  if (stored) Object.assign(state, JSON.parse(stored));
  else newJob();
  take(first);
  addEventListener("pagehide", () => {
    const { job, workspace, liftedFrom, drawings, format } = state;
    sessionStorage.setItem(STORE, JSON.stringify({ job, workspace, liftedFrom, drawings, format }));
  });
  setInterval(() => document.hidden || poll(), POLL_MS);
  document.addEventListener("visibilitychange", poll);
}
