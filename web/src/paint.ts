// Paints one tile of zones.

import { BLOCKED, LOOKS, MARGIN } from "./looks";
import { type Box, EQUATOR_M, type Part, size, touches, unproject, worldOf } from "./parts";

export const TILE_PX = 256;

/** A part smaller than this is painted as a speck, in pixels. */
const SPECK_PX = 2.5;

export interface Tile {
  x: number;
  y: number;
  z: number;
}

type Pen = OffscreenCanvasRenderingContext2D;

export function paint(parts: Part[], tile: Tile, density: number): ImageBitmap {
  const side = 2 ** -tile.z;
  const [left, top, scale] = [tile.x * side, tile.y * side, TILE_PX / side];
  const box = { left, top, right: left + side, bottom: top + side };
  const squeeze = Math.cos((unproject(0, top + side / 2).lat * Math.PI) / 180);
  const marginPx = (part: Part) => (part.marginM / (EQUATOR_M * squeeze)) * scale;
  const sparePx = (part: Part) => marginPx(part) + 4;

  const canvas = new OffscreenCanvas(TILE_PX * density, TILE_PX * density);
  // Thousands of small paths are quicker on the processor than on a graphics card.
  const pen = canvas.getContext("2d", { willReadFrequently: true })!;
  pen.scale(density, density);
  pen.lineJoin = "round";

  const shown = parts.filter((part) => touches(part, box, sparePx(part) / scale));
  const isSpeck = (part: Part) => size(part) * scale < SPECK_PX;
  const shapes = shown.filter((part) => !isSpeck(part));
  const paths = shapes.map((part) => outline(part, box, scale, sparePx(part)));
  const each = (looks: string, draw: (path: Path2D, part: Part) => void) =>
    shapes.forEach((part, index) => looks.includes(part.look) && draw(paths[index], part));
  const specks = (
    looks: string,
    draw: (x: number, y: number, width: number, part: Part) => void,
  ) => {
    for (const part of shown.filter((it) => isSpeck(it) && looks.includes(it.look))) {
      const x = (part.left + part.right) / 2 + worldOf(part, left + side / 2);
      const y = (part.top + part.bottom) / 2;
      draw((x - left) * scale, (y - top) * scale, Math.max(size(part) * scale, 1.2), part);
    }
  };

  // A stroke twice the margin wide, with round joins, covers exactly the margin.
  pen.fillStyle = pen.strokeStyle = MARGIN;
  each("bi", (path, part) => {
    if (marginPx(part) < 1) return;
    pen.lineWidth = 2 * marginPx(part);
    pen.stroke(path);
  });
  specks("b", (x, y, width, part) => {
    if (marginPx(part) < 1) return;
    pen.beginPath();
    pen.arc(x, y, marginPx(part) + width / 2, 0, 2 * Math.PI);
    pen.fill();
  });
  pen.fillStyle = BLOCKED;
  each("b", (path) => pen.fill(path, "evenodd"));
  for (const [letter, look] of Object.entries(LOOKS)) {
    if (look.pattern) {
      pen.fillStyle = patternOf(letter, pen);
      each(letter, (path) => pen.fill(path, "evenodd"));
    }
    pen.fillStyle = pen.strokeStyle = look.ink;
    pen.lineWidth = look.width;
    each(letter, (path) => pen.stroke(path));
    specks(letter, (x, y, width) => pen.fillRect(x - width / 2, y - width / 2, width, width));
  }
  return canvas.transferToImageBitmap();
}

function patternOf(letter: string, pen: Pen): CanvasPattern {
  const square = new OffscreenCanvas(8, 8).getContext("2d", { willReadFrequently: true })!;
  square.fillStyle = LOOKS[letter].ink;
  square.globalAlpha = 0.55;
  LOOKS[letter].pattern?.(square);
  return pen.createPattern(square.canvas, "repeat")!;
}

/** The rings of `part` in pixels, without the points that are too close or too far to show. */
function outline(part: Part, box: Box, scale: number, sparePx: number): Path2D {
  const path = new Path2D();
  const left = box.left - worldOf(part, (box.left + box.right) / 2);
  const beyond = (value: number) => (value < -sparePx ? 1 : value > TILE_PX + sparePx ? 2 : 0);
  for (const ring of part.rings) {
    const x = (at: number) => (ring[at] - left) * scale;
    const y = (at: number) => (ring[at + 1] - box.top) * scale;
    const sides = (at: number) => beyond(x(at)) | (beyond(y(at)) << 2);
    let last = 0;
    path.moveTo(x(0), y(0));
    for (let at = 2; at < ring.length; at += 2) {
      const isClose = Math.abs(x(at) - x(last)) + Math.abs(y(at) - y(last)) < 0.5;
      if (isClose || sides(last) & sides(at) & sides((at + 2) % ring.length)) continue;
      path.lineTo(x(at), y(at));
      last = at;
    }
    path.closePath();
  }
  return path;
}
