// How values are typed. Each notation reads all of a text or none of it.

import type { Place } from "./api";
import { clock } from "./words";

export interface Notation {
  /** The value of a text that is not empty, or undefined if it has none. */
  read(text: string): unknown;
  write(value: never): string;
  /** What to do about a text that has none. */
  remedy: string;
  /** Whether the start of a text may read as a place far away, so that it waits for Enter. */
  waitsForEnter?: boolean;
}

function number(text: string): number | undefined {
  const isPlain = /^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) && Number.isFinite(Number(text));
  return isPlain ? Number(text) : undefined;
}

function pair(text: string): [number, number] | undefined {
  const [first, second, ...others] = text.split(/\s*[,;]\s*|\s+/).map(number);
  return first === undefined || second === undefined || others.length ? undefined : [first, second];
}

function degrees(text: string): [number, number] | undefined {
  const both = pair(text);
  return both && Math.abs(both[0]) <= 90 && Math.abs(both[1]) <= 180 ? both : undefined;
}

function place(text: string): Place | undefined {
  const both = degrees(text);
  return both && { lat: both[0], lon: both[1] };
}

function time(text: string): string | undefined {
  const [, day, minute, second = ":00"] =
    /^(2\d{3}-\d\d-\d\d)[T ]+(\d\d:\d\d)(:\d\d)? *(?:Z|UTC)?$/i.exec(text) ?? [];
  const typed = `${day}T${minute}${second}`;
  // A browser takes 30 February for a day in March.
  return new Date(`${typed}Z`).toJSON()?.startsWith(typed) ? `${typed}Z` : undefined;
}

/** Seven decimals of a degree are a centimetre. */
const joined = (values: number[]) => values.map((it) => Number(it.toFixed(7))).join(", ");
const POSITION = { remedy: "give degrees, latitude first, such as 47.95, 15.90", waitsForEnter: true };

export const NOTATIONS = {
  number: { read: number, write: String, remedy: "give a number, such as 30 or 2.5" },
  count: {
    read: (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined),
    write: String,
    remedy: "give a whole number, such as 8",
  },
  word: { read: String, write: String, remedy: "" },
  wind: { read: pair, write: joined, remedy: "give its direction and its speed, such as 270, 6" },
  time: { read: time, write: clock, remedy: "give the date and the time, as in 2027-05-03 10:00" },
  place: { read: place, write: ({ lat, lon }: Place) => joined([lat, lon]), ...POSITION },
  degrees: { read: degrees, write: joined, ...POSITION },
} satisfies Record<string, Notation>;
