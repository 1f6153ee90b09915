// Drawing on the map: a zone of one's own, which is opened like any file, or a survey's site.

import L from "leaflet";
import type { Place } from "./api";
import { button, byId, type Child, fill, onClick } from "./dom";
import { BLUE, RED } from "./looks";
import { map, toLatLng, toPlace } from "./map";
import { failed } from "./requests";
import { notify, type Sketch, state, update, view } from "./state";
import { inSentence, unplaced } from "./stops";
import { openDrawing } from "./workspace";

/** A click this near to the first or the last corner ends the outline, in pixels. */
const CLOSING_PX = 12;

const layer = L.layerGroup().addTo(map);

const isLine = ({ of }: Sketch) => of === "corridor";
const isSite = ({ of }: Sketch) => of === "area" || of === "corridor";

function isEnough(sketch: Sketch): boolean {
  return sketch.corners.length >= (isLine(sketch) || sketch.of === "circle" ? 2 : 3);
}

function preview(pointer?: L.LatLng): void {
  const { sketch } = state;
  layer.clearLayers();
  if (!sketch?.corners.length) return;
  const color = isSite(sketch) ? BLUE : RED;
  const style = { color, weight: 2, dashArray: "6 5", interactive: false, pane: "site" };
  const corners = sketch.corners.map(toLatLng);
  const ring = pointer ? [...corners, pointer] : corners;
  const radius = corners[0].distanceTo(ring.at(-1)!);
  if (sketch.of === "circle") L.circle(corners[0], { ...style, radius }).addTo(layer);
  else (isLine(sketch) ? L.polyline(ring, style) : L.polygon(ring, style)).addTo(layer);
  for (const at of corners) L.circleMarker(at, { ...style, dashArray: "", radius: 3 }).addTo(layer);
}

/** What the next click on the map will do. */
function prompt(): Child[] {
  const [{ sketch }, stop] = [state, unplaced()];
  if (!sketch) return [stop !== undefined && `Click the map to place ${inSentence(stop)}`];
  const part = sketch.corners.length ? "edge" : "centre";
  return [
    sketch.of === "circle" ? `Click the circle's ${part}` : "Click each corner",
    isEnough(sketch) && button("Finish", () => finish(sketch), "primary"),
    button("Cancel", () => setSketch()),
  ];
}

function setSketch(sketch?: Sketch): void {
  update(() => (state.sketch = sketch));
}

function geometry({ of, corners }: Sketch): object {
  const ring = [...corners, corners[0]].map(({ lat, lon }) => [lon, lat]);
  if (of !== "circle") return { type: "Polygon", coordinates: [ring] };
  const radius = Math.ceil(toLatLng(corners[0]).distanceTo(toLatLng(corners[1])));
  return { type: "Point", coordinates: ring[0], extent: { subType: "Circle", radius } };
}

async function openZone(sketch: Sketch): Promise<void> {
  let number = 1;
  while (state.workspace.files.some((it) => it.name.endsWith(`drawn-${number}.geojson`))) number++;
  const name = [{ text: `Drawn zone ${number}` }];
  const properties = { identifier: `drawn-${number}`, name, type: "PROHIBITED" };
  const features = [{ type: "Feature", properties, geometry: geometry(sketch) }];
  const text = JSON.stringify({ type: "FeatureCollection", features });
  const answer = await openDrawing(`drawn-${number}.geojson`, text);
  if (!failed(answer)) return;
  // Another tab may have taken the number.
  if (answer.status === "stale") return openZone(sketch);
  notify("error", answer.error);
}

/** A site has areas or corridors, so the first of one kind takes the place of the other. */
function addToSite(sketch: Sketch): void {
  const [{ survey }, corridor] = [state.job, isLine(sketch)];
  const kept = survey.corridor === corridor ? survey.shapes : [];
  update(() => Object.assign(survey, { corridor, shapes: [...kept, [sketch.corners]] }));
}

function finish(sketch: Sketch): void {
  setSketch();
  if (isSite(sketch)) addToSite(sketch);
  else void openZone(sketch);
}

/** Takes a click at `at` as a corner of `sketch`. */
export function addCorner({ of, corners }: Sketch, at: L.LatLng): void {
  const isOn = (corner?: Place) =>
    corner && map.project(toLatLng(corner)).distanceTo(map.project(at)) < CLOSING_PX;
  const closes = isOn(corners[0]) || isOn(corners.at(-1));
  const next = { of, corners: closes ? corners : [...corners, toPlace(at)] };
  if (isEnough(next) && (closes || of === "circle")) finish(next);
  else setSketch(next);
}

export function beginSketch(of: Sketch["of"]): void {
  setSketch({ of, corners: [] });
  map.closePopup().getContainer().focus();
}

export function startSketch(): void {
  onClick("draw-area", () => beginSketch("zone"));
  onClick("draw-circle", () => beginSketch("circle"));
  map.on("mousemove", ({ latlng }) => preview(latlng));
  addEventListener("keydown", ({ key }) => key === "Escape" && setSketch());
  const show = () => {
    preview();
    map.getContainer().classList.toggle("drawing", Boolean(state.sketch));
    fill(byId("prompt"), ...prompt());
  };
  view(show, () => [state.sketch, unplaced(), state.job.stops.length]);
}
