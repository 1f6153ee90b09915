// Holds the zones and paints them off the page's thread, so that no number of them slows a pan.

import { expose, transfer } from "comlink";
import type { Line, MapZone, Place } from "./api";
import { paint, type Tile, TILE_PX } from "./paint";
import { type Box, contains, type Part, partsOf, project, size, touches, unproject } from "./parts";
import { failed, request } from "./requests";

/** A zone without its outlines. */
export type Details = MapZone & { heights: string[]; look: string; at: Place };

const MOST_LISTED = 20;
const MOST_LABELS = 30;
const LABEL_PX = { width: 130, height: 30, leastZone: 60 };

let parts: Part[] = [];
let largestFirst: Part[] = [];

function middle(box: Box): [number, number] {
  return [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
}

function details(found: Part[]): Details[] {
  const zones = new Map<MapZone, Details>();
  for (const part of found) {
    const { zone, heights, look } = part;
    if (!zones.has(zone) && zones.size < MOST_LISTED) {
      zones.set(zone, { ...zone, heights: [], look, at: unproject(...middle(part)) });
    }
    const known = zones.get(zone)?.heights;
    if (!known?.includes(heights)) known?.push(heights);
  }
  return [...zones.values()];
}

function withIds(ids: string[]): Part[] {
  const wanted = new Set(ids);
  return parts.filter((part) => wanted.has(part.zone.id));
}

const atlas = {
  /** Fetches the zones, and says whether that worked. */
  async load(): Promise<boolean> {
    const zones = await request<MapZone[]>("zones");
    if (failed(zones)) return false;
    parts = zones.flatMap(partsOf);
    largestFirst = [...parts].sort((a, b) => size(b) - size(a));
    return true;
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
  at(place: Place, zoom: number): Details[] {
    const [x, y] = project(place);
    const reach = 5 / (TILE_PX * 2 ** zoom);
    const point = { left: x, right: x, top: y, bottom: y };
    const isHit = (part: Part) => size(part) < 2 * reach || contains(part, x, y);
    return details(largestFirst.filter((it) => touches(it, point, reach) && isHit(it)).reverse());
  },

  find(text: string): Details[] {
    const wanted = text.toLowerCase();
    const matches = ({ zone }: Part) => `${zone.id} ${zone.name}`.toLowerCase().includes(wanted);
    return details(parts.filter(matches));
  },

  outlines(ids: string[]): Line[] {
    const line = (ring: Float64Array) =>
      Array.from({ length: ring.length / 2 }, (_, at) =>
        unproject(ring[2 * at], ring[2 * at + 1]),
      ).flatMap(({ lat, lon }) => [lat, lon]);
    return withIds(ids)
      .slice(0, 500)
      .flatMap((part) => part.rings.map(line));
  },

  /** Two corners of the box about the zones with `ids`, or about all but the outliers. */
  extent(ids?: string[]): Place[] {
    const chosen = ids ? withIds(ids) : parts;
    const trim = ids ? 0 : Math.floor(chosen.length / 100);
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
      const [[x, y], text] = [middle(part), part.zone.name];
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
