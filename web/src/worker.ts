// Holds the zones and paints them off the page's thread, so that no number of them slows a pan.

import { expose, transfer } from "comlink";
import type { Line, MapZone, Place } from "./api";
import { paint, type Tile, TILE_PX } from "./paint";
import { type Box, contains, type Part, partsOf, project, size, touches, unproject } from "./parts";
import { failed, requestAt, type Trouble } from "./requests";

/** A zone without its outlines. `index` is its place in the list of zones. */
export type Details = MapZone & { index: number; heights: string[]; look: string; at: Place };

/** The first few of some zones, and how many there are. */
export interface Found {
  zones: Details[];
  total: number;
}

const MOST_LISTED = 20;
const MOST_LABELS = 30;
const LABEL_PX = { width: 130, height: 30, leastZone: 60 };

let zones: MapZone[] = [];
let parts: Part[] = [];
let largestFirst: Part[] = [];
/** Each zone's names, and its other texts, as a search compares them. Made at the first search. */
let searchable: [string, string][] | undefined;

function middle(box: Box): [number, number] {
  return [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
}

function details(found: Part[]): Found {
  const listed = new Map<number, Details>();
  for (const part of found) {
    const { zone: index, heights, look } = part;
    if (!listed.has(index) && listed.size < MOST_LISTED) {
      const at = unproject(...middle(part));
      listed.set(index, { ...zones[index], index, heights: [], look, at });
    }
    const known = listed.get(index)?.heights;
    if (!known?.includes(heights)) known?.push(heights);
  }
  return { zones: [...listed.values()], total: new Set(found.map((part) => part.zone)).size };
}

function partsAmong(indexes: number[]): Part[] {
  const wanted = new Set(indexes);
  return parts.filter((part) => wanted.has(part.zone));
}

/** The letters that Unicode does not split into a plain one and its accent. */
const PLAIN: Record<string, string> = { ß: "ss", ø: "o", æ: "ae", œ: "oe", ł: "l", đ: "d", ı: "i" };

/** `text` without its case, accents, spaces and punctuation. */
function folded(text: string): string {
  const bare = text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return bare.replace(/[^a-z0-9]/g, (letter) => PLAIN[letter] ?? letter);
}

const atlas = {
  /** Fetches the zones of the files at `revision`, or says why it cannot. */
  async load(revision: string): Promise<Trouble | undefined> {
    const answer = await requestAt<MapZone[]>("zones", revision);
    [zones, searchable] = [failed(answer) ? [] : answer, undefined];
    parts = zones.flatMap(partsOf);
    largestFirst = parts.toSorted((a, b) => size(b) - size(a));
    return failed(answer) ? answer : undefined;
  },

  restyle(looks: string, marginsM: number[]): void {
    parts.forEach((part, index) => {
      part.look = looks[index] ?? "b";
      part.marginM = marginsM[index] ?? marginsM[0];
    });
  },

  tile(tile: Tile, density: number): ImageBitmap {
    const bitmap = paint(parts, tile, density);
    return transfer(bitmap, [bitmap]);
  },

  /** The zones at `place`, smallest first. One smaller than a fingertip counts if it is near. */
  at(place: Place, zoom: number): Found {
    const [x, y] = project(place);
    const reach = 5 / (TILE_PX * 2 ** zoom);
    const point = { left: x, right: x, top: y, bottom: y };
    const isHit = (part: Part) => size(part) < 2 * reach || contains(part, x, y);
    return details(largestFirst.filter((it) => touches(it, point, reach) && isHit(it)).reverse());
  },

  /** The zones that have `text` in their identifier or name, and then those with it elsewhere. */
  find(text: string): Found {
    searchable ??= zones.map(({ id, name, message, conditions, translations }) => [
      `${folded(id)} ${folded(name)}`,
      [message, conditions, translations].map(folded).join(" "),
    ]);
    const wanted = folded(text);
    const having = (side: number) => parts.filter((it) => searchable![it.zone][side].includes(wanted));
    return details(wanted ? [...having(0), ...having(1)] : []);
  },

  outlines(indexes: number[]): Line[] {
    const line = (ring: Float64Array) =>
      Array.from({ length: ring.length / 2 }, (_, at) =>
        unproject(ring[2 * at], ring[2 * at + 1]),
      ).flatMap(({ lat, lon }) => [lat, lon]);
    return partsAmong(indexes)
      .slice(0, 500)
      .flatMap((part) => part.rings.map(line));
  },

  /** Two corners of the box about the zones from `start` up to `end`, but for any outliers. */
  extent(start: number, end: number): Place[] {
    const chosen = parts.filter(({ zone }) => zone >= start && zone < end);
    const trim = end - start > 1 ? Math.floor(chosen.length / 100) : 0;
    const sorted = (side: keyof Box) => Float64Array.from(chosen, (part) => part[side]).sort();
    if (!chosen.length) return [];
    return [
      unproject(sorted("left")[trim], sorted("top")[trim]),
      unproject(sorted("right").at(-1 - trim)!, sorted("bottom").at(-1 - trim)!),
    ];
  },

  /** Names for the largest zones whose middles lie between two corners, where they have room. */
  labels(northWest: Place, southEast: Place, zoom: number): { text: string; at: Place }[] {
    const [[left, top], [right, bottom]] = [project(northWest), project(southEast)];
    const scale = TILE_PX * 2 ** zoom;
    const placed: { text: string; x: number; y: number }[] = [];
    for (const part of largestFirst) {
      if (size(part) * scale < LABEL_PX.leastZone || placed.length === MOST_LABELS) break;
      const [[x, y], text] = [middle(part), zones[part.zone].name];
      const collides = (other: { x: number; y: number }) =>
        Math.abs(other.x - x) * scale < LABEL_PX.width &&
        Math.abs(other.y - y) * scale < LABEL_PX.height;
      const inView = x > left && x < right && y > top && y < bottom;
      if (text && inView && !placed.some(collides) && contains(part, x, y)) {
        placed.push({ text, x, y });
      }
    }
    return placed.map(({ text, x, y }) => ({ text, at: unproject(x, y) }));
  },
};

export type Atlas = typeof atlas;

expose(atlas);
