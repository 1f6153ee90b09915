// The zones on the map: their tiles, names and key.

import { wrap } from "comlink";
import L from "leaflet";
import type { LooksReply, Range } from "./api";
import { byId, fill, make } from "./dom";
import { Inquiry } from "./inquiry";
import { BLOCKED, INK, LOOKS, MARGIN } from "./looks";
import { fit, map, mark, points } from "./map";
import { type Tile, TILE_PX } from "./paint";
import { coalesced } from "./requests";
import { settings, state, view } from "./state";
import type { Atlas } from "./worker";
import { heed, runOf } from "./workspace";

export const atlas = wrap<Atlas>(new Worker("worker.js", { type: "module" }));

const density = Math.min(2, Math.ceil(devicePixelRatio));
const onMap = new Map<HTMLCanvasElement, Tile>();
/** Each tile that waits for its picture, with what to call once it has one. */
const waiting = new Map<HTMLCanvasElement, (() => void) | undefined>();

// Only a few tiles go to the worker at a time, so those that leave the view cost nothing.
const paintWaiting = coalesced(async () => {
  map.getContainer().ariaBusy = "true";
  while (waiting.size) {
    const batch = [...waiting].slice(0, 4).map(async ([canvas, done]) => {
      waiting.delete(canvas);
      const bitmap = await atlas.tile(onMap.get(canvas)!, density);
      canvas.getContext("bitmaprenderer")!.transferFromImageBitmap(bitmap);
      if (onMap.has(canvas)) done?.();
    });
    await Promise.all(batch);
  }
  map.getContainer().ariaBusy = "false";
});

class ZoneLayer extends L.GridLayer {
  override createTile({ x, y, z }: L.Coords, done: L.DoneCallback): HTMLElement {
    const canvas = make("canvas", "");
    canvas.width = canvas.height = TILE_PX * density;
    onMap.set(canvas, { x, y, z });
    waiting.set(canvas, () => done(undefined, canvas));
    void paintWaiting();
    return canvas;
  }
}

const layer = new ZoneLayer({ className: "zones", zIndex: 2, updateWhenIdle: false, maxZoom: 21 });
layer.on("tileunload", ({ tile }) => {
  for (const tiles of [onMap, waiting]) tiles.delete(tile as HTMLElement as HTMLCanvasElement);
});

const labels = L.layerGroup().addTo(map);

const relabel = coalesced(async () => {
  const bounds = map.getBounds();
  const corner = ({ lat, lng }: L.LatLng) => ({ lat, lon: lng });
  const [from, to] = [corner(bounds.getNorthWest()), corner(bounds.getSouthEast())];
  const names = await atlas.labels(from, to, map.getZoom());
  labels.clearLayers();
  for (const { text, at } of names) labels.addLayer(mark(at, "zone-name", text, -10_000));
});

export function swatch(letter: string): HTMLCanvasElement {
  const canvas = Object.assign(make("canvas", "swatch"), { width: 16, height: 16 });
  const [pen, look] = [canvas.getContext("2d")!, LOOKS[letter]];
  pen.fillStyle = look ? (letter === "b" ? BLOCKED : "white") : MARGIN;
  pen.fillRect(0, 0, 16, 16);
  if (!look) return canvas;
  pen.fillStyle = pen.strokeStyle = look.ink;
  pen.lineWidth = 2 * look.width;
  pen.strokeRect(0, 0, 16, 16);
  for (const corner of [0, 1, 2, 3]) {
    pen.setTransform(1, 0, 0, 1, 8 * (corner & 1), 4 * (corner & 2));
    look.pattern?.(pen);
  }
  return canvas;
}

/** A simulation keeps out of zones at every height and time. */
const isFlat = () => state.job.task === "traffic";

/** What the zones mean to the flight. */
export const looks = new Inquiry<LooksReply>(() => {
  const { allow, margin, margin_for } = state.job.settings;
  return { path: "looks", body: { settings: isFlat() ? { allow, margin, margin_for } : settings() } };
});

/** Differs whenever the list of zones does. */
export function zoneFiles(): string {
  const holding = state.workspace.files.filter(({ zones }) => zones.end > zones.start);
  return `${runOf(state.workspace)} ${holding.map((file) => file.id)}`;
}

let loaded = "";
let styled = "";

/** Brings the worker's zones up to date with the files. */
export const loadZones = coalesced(async () => {
  const files = zoneFiles();
  if (files === loaded || !state.isOnline) return;
  map.getContainer().classList.add("stale");
  const trouble = await atlas.load(state.workspace.revision);
  [loaded, styled] = [trouble ? "" : files, ""];
  if (trouble) await heed(trouble);
});

function showKey(letters: string, hasMargin: boolean): void {
  const key = Object.keys(LOOKS).filter((letter) => letters.includes(letter));
  if (key[0] === "b" && hasMargin) key.splice(1, 0, "margin");
  const entry = (letter: string) =>
    make("li", "", swatch(letter), LOOKS[letter]?.meaning ?? "Margin");
  fill(byId("zone-key"), ...key.map(entry));
}

const restyle = coalesced(async () => {
  await loadZones();
  if (loaded !== zoneFiles() || !looks.answer) return;
  // Under settings that cannot be used, every zone blocks.
  const { looks: given = "b", margins_m: margins = [0] } = looks.reply ?? {};
  const letters = isFlat() ? given.replaceAll("p", "b") : given;
  if (styled === `${letters} ${margins}`) return;
  styled = `${letters} ${margins}`;
  await atlas.restyle(letters, margins);
  map.getContainer().classList.remove("stale");
  for (const canvas of onMap.keys()) waiting.set(canvas, waiting.get(canvas));
  layer.addTo(map);
  void paintWaiting();
  void relabel();
  showKey(letters, margins.some(Boolean));
});

/** Adds to `group` heavy outlines of the zones at `indexes` in the list of zones. */
export function outline(indexes: number[], group: L.LayerGroup): void {
  const style = { color: INK, weight: 2, smoothFactor: 0.1, fill: false, interactive: false };
  if (!indexes.length) return;
  // The group may be cleared before the outlines come, and then they go with this layer.
  const holder = L.layerGroup().addTo(group);
  void loadZones()
    .then(() => atlas.outlines(indexes))
    .then((rings) => L.polygon(rings.map(points), style).addTo(holder));
}

/** Brings a range of the zones into view, or all of them. */
export async function fitZones({ start, end }: Range = { start: 0, end: Infinity }): Promise<void> {
  await loadZones();
  fit((await atlas.extent(start, end)).map(({ lat, lon }) => L.latLng(lat, lon)));
}

export function startZones(): void {
  looks.start();
  view(restyle, () => [state.workspace, looks.answer, state.isOnline]);
  map.on("moveend", relabel);
}
