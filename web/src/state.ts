// The one state from which the whole page is drawn.

import type { FileKind, FilesReply, FlightOptions, Job, OpenFile, Place } from "./api";
import { keepingFocus } from "./dom";

/** Text in a field that the job does not hold. While there is any, there is no result. */
export interface Unread {
  text: string;
  /** What the user must do, in words that follow the field's name. */
  remedy: string;
}

/** An outline that is being drawn. */
export interface Sketch {
  of: "zone" | "circle" | "area" | "corridor";
  corners: Place[];
}

export interface Notice {
  kind: "progress" | "warning" | "error";
  text: string;
}

export const state = {
  /** What the user has chosen, as a job's file holds it. */
  job: {} as Job,
  /** The server's files, as last seen. */
  workspace: {} as FilesReply,
  isOnline: true,
  /** The checksum of each file when a zone of it was allowed, or made a caution zone. */
  liftedFrom: [] as [name: string, sha256: string | null][],
  /** The text of the zones that were drawn in this tab, by their file's name. */
  drawings: {} as Record<string, string>,
  /** By the field's path in the job. */
  unread: new Map<string, Unread>(),
  /** The planner whose route is shown beside the job's, if any. */
  rival: "",
  /** The chosen download. */
  format: "plan",
  isDragging: false,
  sketch: undefined as Sketch | undefined,
  notices: [] as Notice[],
};

const views: (() => void)[] = [];
let isDrawing = false;
let isOutdated = false;

/** Adds a part of the page. It is drawn after each change to `inputs`, or else to the state. */
export function view(draw: () => void, inputs?: () => unknown[]): void {
  let drawn: unknown[] | undefined;
  views.push(() => {
    const now = inputs?.();
    if (now && drawn && now.every((input, at) => input === drawn![at])) return;
    drawn = now;
    draw();
  });
}

/** Makes `change` to the state, and draws the page. */
export function update(change?: () => unknown): void {
  change?.();
  isOutdated = true;
  if (isDrawing) return;
  isDrawing = true;
  try {
    keepingFocus(() => {
      while (isOutdated) {
        isOutdated = false;
        for (const draw of views) draw();
      }
    });
  } finally {
    isDrawing = false;
  }
}

function holderOf(path: string): [Record<string, unknown>, string] {
  const keys = path.split(".");
  const last = keys.pop()!;
  let holder: unknown = state.job;
  for (const key of keys) holder = (holder as Record<string, unknown>)[key];
  return [holder as Record<string, unknown>, last];
}

/** What the job holds at `path`, such as `settings.margin`. */
export function valueAt(path: string): unknown {
  const [holder, key] = holderOf(path);
  return holder[key];
}

/** Puts `value` at `path`, in place of any unread text. The server fills in what is undefined. */
export function set(path: string, value: unknown): void {
  const [holder, key] = holderOf(path);
  update(() => {
    holder[key] = value;
    state.unread.delete(path);
  });
}

export function notify(kind: Notice["kind"], text: string): void {
  update(() => (state.notices = [...state.notices, { kind, text }]));
}

export function openFile(kind: FileKind): OpenFile | undefined {
  return state.workspace.files.find((file) => file.kind === kind);
}

/** The settings to send. Terrain takes the place of level ground. */
export function settings(): FlightOptions {
  return { ...state.job.settings, ...(openFile("terrain") && { ground: null }) };
}

export function knowsGround(): boolean {
  return Boolean(openFile("terrain")) || typeof state.job.settings.ground === "number";
}
