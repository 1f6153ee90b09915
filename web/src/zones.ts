// The zones on the map: their tiles, names, key and search.

import { wrap } from "comlink";
import L from "leaflet";
import type { LooksReply } from "./api";
import { button, byId, fill, make } from "./dom";
import { BLOCKED, INK, LOOKS, MARGIN } from "./looks";
import { fit, map, mark, points, prompt, toLatLng, toPlace } from "./map";
import { type Tile, TILE_PX } from "./paint";
import { coalesced, failed, post } from "./requests";
import { on, settings, state } from "./state";
import type { Atlas, Details } from "./worker";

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
  const view = map.getBounds();
  const corner = ({ lat, lng }: L.LatLng) => ({ lat, lon: lng });
  const [from, to] = [corner(view.getNorthWest()), corner(view.getSouthEast())];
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

let loaded = "";
let styled = "";

/** Brings the zones on the map up to date with the files and the settings. */
export const refreshZones = coalesced(async () => {
  const ids = state.files.filter(({ zones }) => zones.end > zones.start).map((file) => file.id);
  const files = `${state.run} ${ids}`;
  map.getContainer().classList.toggle("stale", files !== loaded);
  if (files !== loaded && !(await atlas.load())) {
    return prompt(
      "The zones could not be fetched, so the map does not show them. Reload the page.",
    );
  }
  const { allow, margin = 30, margin_for } = state.settings;
  // A simulation keeps out of zones at every height and time.
  const isFlat = state.tab === "traffic";
  const body = { settings: isFlat ? { allow, margin, margin_for } : settings() };
  const answer = await post<LooksReply>("looks", body);
  const looks = failed(answer) ? "b" : answer.looks.replaceAll("p", isFlat ? "b" : "p");
  const margins = failed(answer) ? [Number(margin)] : answer.margins_m;
  if (files === loaded && styled === `${looks} ${margins}`) return;
  [loaded, styled] = [files, `${looks} ${margins}`];
  await atlas.restyle(looks, margins);
  map.getContainer().classList.remove("stale");
  for (const canvas of onMap.keys()) waiting.set(canvas, waiting.get(canvas));
  layer.addTo(map);
  void paintWaiting();
  void relabel();
  const key = Object.keys(LOOKS).filter((letter) => looks.includes(letter));
  if (key[0] === "b" && margins.some(Boolean)) key.splice(1, 0, "margin");
  const entry = (letter: string) =>
    make("li", "", swatch(letter), LOOKS[letter]?.meaning ?? "Margin");
  fill(byId("zone-key"), ...key.map(entry));
});

/** Adds heavy outlines of the zones with `ids` to `group`. */
export function outline(ids: string[], group: L.LayerGroup): void {
  const style = { color: INK, weight: 2, smoothFactor: 0.1, fill: false, interactive: false };
  // The group may be cleared before the outlines come, and then they go with this layer.
  const holder = L.layerGroup().addTo(group);
  if (!ids.length) return;
  void atlas.outlines(ids).then((rings) => L.polygon(rings.map(points), style).addTo(holder));
}

export async function fitZones(ids?: string[]): Promise<void> {
  const [from, to] = await atlas.extent(ids);
  if (from) fit([from, to].map(({ lat, lon }) => L.latLng(lat, lon)));
}

/** Sets up the layer, and the search, which gives the chosen zone to `show`. */
export function startZones(show: (at: L.LatLng, zones: Details[]) => void): void {
  on(["files", "settings", "tab"], refreshZones);
  map.on("moveend", relabel);
  const [field, list] = [byId("find"), byId("found")];
  const choose = async (zone: Details) => {
    field.value = "";
    fill(list);
    await fitZones([zone.id]);
    show(toLatLng(zone.at), [zone]);
  };
  const search = coalesced(async () => {
    const text = field.value.trim();
    const found = text ? await atlas.find(text) : [];
    const entry = (zone: Details) => {
      const words = make("span", "", zone.name || zone.id, make("small", "", zone.id));
      return make(
        "li",
        "",
        button(words, () => choose(zone)),
      );
    };
    fill(list, ...found.map(entry), text && !found.length && make("li", "note", "No such zone"));
  });
  field.addEventListener("input", search);
  field.addEventListener("keydown", async ({ key }) => {
    if (key === "Enter") await search().then(() => list.querySelector("button")?.click());
    if (key === "ArrowDown") list.querySelector("button")?.focus();
  });
}

export function zonesAt(at: L.LatLng): Promise<Details[]> {
  return atlas.at(toPlace(at), map.getZoom());
}
