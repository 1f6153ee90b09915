// Calls to the server's JSON API, whose types are in api.ts.

import type { NoRouteReply, Status } from "./api";

/** Why a call gave no result. What the page finds for itself has only its words. */
export interface Trouble extends Partial<Omit<NoRouteReply, "status">> {
  error: string;
  status?: Status | "stale" | "offline";
}

export const OFFLINE: Trouble = {
  status: "offline",
  error: "the server does not answer\nhint: start wideberth serve again, and this page goes on",
};

/** A file that the server has made. */
export interface Download {
  name: string;
  content: Blob;
  /** What it leaves out. */
  warnings: string[];
}

export function failed(answer: object): answer is Trouble {
  return "error" in answer;
}

async function exchange<T>(
  path: string,
  init: RequestInit,
  read: (response: Response) => Promise<T>,
): Promise<T | Trouble> {
  try {
    const response = await fetch(`api/${path}`, init);
    return await (response.ok ? read(response) : response.json());
  } catch {
    return OFFLINE;
  }
}

export function request<T>(path: string, init: RequestInit = {}): Promise<T | Trouble> {
  return exchange<T>(path, init, (response) => response.json());
}

/** What `path` gives, if it gives it for the files of `revision`. */
export function requestAt<T>(path: string, revision: string): Promise<T | Trouble> {
  return exchange<T | Trouble>(path, {}, async (response) =>
    response.headers.get("wideberth-revision") === revision
      ? response.json()
      : { status: "stale", error: "the open files have changed" },
  );
}

export function posting(body: object, signal?: AbortSignal): RequestInit {
  const headers = { "content-type": "application/json" };
  return { method: "POST", headers, body: JSON.stringify(body), signal };
}

export function requestFile(path: string, init: RequestInit = {}): Promise<Download | Trouble> {
  return exchange(path, init, async (response) => ({
    name: response.headers.get("content-disposition")!.split('"')[1],
    warnings: JSON.parse(response.headers.get("wideberth-warnings")!),
    content: await response.blob(),
  }));
}

/** Runs `job` when asked, but once at a time: all who ask meanwhile share one further run. */
export function coalesced(job: () => Promise<void>): () => Promise<void> {
  let wanted = false;
  let running: Promise<void> | undefined;
  const drain = async () => {
    try {
      // Asks that come from one event share the first run too.
      await Promise.resolve();
      while (wanted) {
        wanted = false;
        await job();
      }
    } finally {
      running = undefined;
    }
  };
  return () => {
    wanted = true;
    return (running ??= drain());
  };
}
