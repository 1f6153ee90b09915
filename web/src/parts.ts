// The zones' volumes on the unit square of the web Mercator projection.

import type { Line, MapZone, Place } from "./api";

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Part extends Box {
  /** Its zone's place in the list of zones. */
  zone: number;
  heights: string;
  /** x, y, x, y and so on; the shell comes first. */
  rings: Float64Array[];
  look: string;
  marginM: number;
}

export const EQUATOR_M = 40_075_017;

export function project({ lat, lon }: Place): [number, number] {
  const radians = (Math.max(-85.06, Math.min(85.06, lat)) * Math.PI) / 180;
  return [lon / 360 + 0.5, 0.5 - Math.asinh(Math.tan(radians)) / (2 * Math.PI)];
}

export function unproject(x: number, y: number): Place {
  const lat = (Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI;
  return { lat, lon: (x - 0.5) * 360 };
}

/** The longitude that means the same as `lon` and lies nearest to `near`. */
export function beside(lon: number, near: number): number {
  return lon - 360 * Math.round((lon - near) / 360);
}

function projectRing(line: Line, near: number): Float64Array {
  const ring = new Float64Array(line.length);
  let lon = beside(line[1], near);
  for (let at = 0; at < line.length; at += 2) {
    // An edge takes the short way over the antimeridian, unless it spans the whole world.
    const step = line[at + 1] - line[Math.max(at - 1, 1)];
    lon += Math.abs(step) === 360 ? step : beside(step, 0);
    [ring[at], ring[at + 1]] = project({ lat: line[at], lon });
  }
  return ring;
}

/** Takes the outlines out of the zone at the place `zone` in the list. */
export function partsOf({ volumes }: MapZone, zone: number): Part[] {
  return volumes.splice(0).map(({ heights, rings: lines }) => {
    const rings = lines.map((line) => projectRing(line, lines[0][1]));
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    const [shell] = rings;
    for (let at = 0; at < shell.length; at += 2) {
      left = Math.min(left, shell[at]);
      right = Math.max(right, shell[at]);
      top = Math.min(top, shell[at + 1]);
      bottom = Math.max(bottom, shell[at + 1]);
    }
    return { zone, heights, rings, look: "b", marginM: 0, left, top, right, bottom };
  });
}

/** How many worlds to the side the copy of `part` lies that is nearest to `x`. */
export function worldOf(part: Box, x: number): number {
  return Math.round(x - (part.left + part.right) / 2);
}

export function touches(part: Box, box: Box, spare = 0): boolean {
  if (part.bottom < box.top - spare || part.top > box.bottom + spare) return false;
  const shift = worldOf(part, (box.left + box.right) / 2);
  return part.right + shift >= box.left - spare && part.left + shift <= box.right + spare;
}

export function size(box: Box): number {
  return Math.max(box.right - box.left, box.bottom - box.top);
}

function encloses(ring: Float64Array, x: number, y: number): boolean {
  let inside = false;
  for (let to = 0, from = ring.length - 2; to < ring.length; from = to, to += 2) {
    const share = (y - ring[from + 1]) / (ring[to + 1] - ring[from + 1]);
    const crosses = ring[from + 1] > y !== ring[to + 1] > y;
    if (crosses && x < ring[from] + share * (ring[to] - ring[from])) inside = !inside;
  }
  return inside;
}

export function contains(part: Part, x: number, y: number): boolean {
  const [shell, ...holes] = part.rings;
  const own = x - worldOf(part, x);
  return encloses(shell, own, y) && !holes.some((hole) => encloses(hole, own, y));
}
