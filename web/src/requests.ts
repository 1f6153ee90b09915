// Calls to the server's JSON API, whose types are in api.ts.

import type { Failure, NoRouteReply } from "./api";

/** Why a call gave no result. What the page finds for itself has only its words. */
export type Trouble = Pick<Failure, "error"> & Partial<NoRouteReply>;

export function failed(answer: object): answer is Trouble {
  return "error" in answer;
}

/** Hears the revision of the files behind each answer, which another tab may have changed. */
export const watcher = { saw(_revision: string): void {} };

async function exchange<T>(
  path: string,
  init: RequestInit,
  read: (response: Response) => Promise<T>,
): Promise<T | Trouble> {
  try {
    const response = await fetch(`api/${path}`, init);
    const revision = response.headers.get("wideberth-revision");
    if (revision && !path.startsWith("files")) watcher.saw(revision);
    return await (response.ok ? read(response) : response.json());
  } catch {
    return { error: "the server does not answer\nhint: start wideberth serve again, and reload" };
  }
}

export function request<T>(path: string, init: RequestInit = {}): Promise<T | Trouble> {
  return exchange<T>(path, init, (response) => response.json());
}

function posting(body: object): RequestInit {
  const headers = { "content-type": "application/json" };
  return { method: "POST", headers, body: JSON.stringify(body) };
}

export function post<T>(path: string, body: object): Promise<T | Trouble> {
  return request<T>(path, posting(body));
}

/** Saves the file that the server makes, or gives the reason that it made none. */
export function download(path: string, name: string, body?: object): Promise<Trouble | void> {
  return exchange(path, body ? posting(body) : {}, async (response) => {
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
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
