// The server's JSON API, as docs/map.md describes it.

export interface Place {
  lat: number;
  lon: number;
}

/** Latitude, longitude, latitude, longitude and so on. */
export type Line = number[];

export interface Settings {
  allow: string[];
  caution: string[];
  [option: string]: unknown;
}

export interface OpenFile {
  id: number;
  name: string;
  kind: "zones" | "drawing" | "example" | "terrain" | "mission" | "traffic";
  zones: { start: number; end: number };
  warnings: string[];
}

export interface Workspace {
  revision: string;
  files: OpenFile[];
  settings: Settings;
  tiles: string;
  max_file_bytes: number;
}

export interface Zone {
  id: string;
  name: string;
  restriction: string;
  classes: string[];
  message: string;
  active: string;
  volumes: { heights: string; rings: Line[] }[];
}

export interface Failure {
  error: string;
  at?: Place | null;
  zones?: string[];
  nearest_clear?: Place | null;
  command?: string;
}

export interface Remarks {
  notes?: string[];
  warnings: string[];
  departure_window?: { earliest: string; latest: string } | null;
  command: string;
}

export interface Sample {
  distance_m: number;
  ground_m: number;
  flight_m: number;
}

export interface Plan extends Remarks {
  length_m: number;
  direct_m: number;
  duration_s: number;
  clearance_m: number | null;
  waypoints: Place[];
  zones_crossed: { zone: string; name: string; reason: string }[];
  line: Line;
  profile: Sample[] | null;
  band_m: [number, number] | null;
}

export interface Verdict extends Remarks {
  clear: boolean;
  legs: number;
  clearance_m: number | null;
  conflicts: { leg: number; zone: string | null; at: Place; message: string }[];
  unfollowed: { item: number; reason: string }[];
  lines: Line[];
  fences: Zone[];
}

export interface Repair extends Remarks {
  length_m: number;
  original_length_m: number;
  clearance_m: number | null;
  in_words: string[];
  lines: Line[];
}

export type Timed = Place & { time_s: number };

export interface Simulation extends Remarks {
  arrived: boolean;
  reason?: string;
  length_m: number;
  duration_s: number;
  separation_m: number;
  closest: { distance_m: number } | null;
  conflicts: { id: string; time_s: number; distance_m: number }[];
  path: Timed[];
  traffic: { id: string; path: Timed[] }[];
}

export function failed(answer: object): answer is Failure {
  return "error" in answer;
}

/** Hears the revision of the files behind each answer, which another tab may have changed. */
export const watcher = { saw(_revision: string): void {} };

async function exchange<T>(
  path: string,
  init: RequestInit,
  read: (response: Response) => Promise<T>,
): Promise<T | Failure> {
  try {
    const response = await fetch(`api/${path}`, init);
    const revision = response.headers.get("wideberth-revision");
    if (revision && !path.startsWith("files")) watcher.saw(revision);
    return await (response.ok ? read(response) : response.json());
  } catch {
    return { error: "the server does not answer\nhint: start wideberth serve again, and reload" };
  }
}

export function request<T>(path: string, init: RequestInit = {}): Promise<T | Failure> {
  return exchange<T>(path, init, (response) => response.json());
}

function posting(body: object): RequestInit {
  const headers = { "content-type": "application/json" };
  return { method: "POST", headers, body: JSON.stringify(body) };
}

export function post<T>(path: string, body: object): Promise<T | Failure> {
  return request<T>(path, posting(body));
}

/** Saves the file that the server makes, or gives the reason that it made none. */
export function download(path: string, name: string, body?: object): Promise<Failure | void> {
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
