// Drawing a zone of one's own, which is then opened like any GeoJSON file.

import L from "leaflet";
import { button, byId } from "./dom";
import { upload } from "./files";
import { RED } from "./looks";
import { map, prompt, toPlace } from "./map";
import { on, state } from "./state";
import { promptForStop } from "./stops";

const STYLE = { color: RED, weight: 2, dashArray: "6 5", interactive: false };
/** A click this near to the first or the last corner ends the outline, in pixels. */
const CLOSING_PX = 12;

const layer = L.layerGroup().addTo(map);
let sketch: { isCircle: boolean; corners: L.LatLng[] } | undefined;

function preview(pointer?: L.LatLng): void {
  layer.clearLayers();
  if (!sketch?.corners.length) return;
  const { isCircle, corners } = sketch;
  const radius = corners[0].distanceTo(pointer ?? corners[0]);
  const ring = pointer ? [...corners, pointer] : corners;
  layer.addLayer(isCircle ? L.circle(corners[0], { ...STYLE, radius }) : L.polygon(ring, STYLE));
  for (const at of corners)
    layer.addLayer(L.circleMarker(at, { ...STYLE, dashArray: "", radius: 3 }));
}

function show(): void {
  preview();
  map.getContainer().classList.toggle("drawing", Boolean(sketch));
  if (!sketch) return promptForStop();
  const { isCircle, corners } = sketch;
  const words = isCircle
    ? `Click the circle's ${corners.length ? "edge" : "centre"}`
    : "Click each corner";
  prompt(
    words,
    corners.length >= 3 && button("Finish", finish, "primary"),
    button("Cancel", cancel),
  );
}

function cancel(): void {
  sketch = undefined;
  show();
}

async function finish(): Promise<void> {
  const { isCircle, corners } = sketch!;
  cancel();
  const ring = [...corners, corners[0]].map(toPlace).map(({ lat, lon }) => [lon, lat]);
  const extent = { subType: "Circle", radius: Math.ceil(corners[0].distanceTo(corners[1])) };
  const geometry = isCircle
    ? { type: "Point", coordinates: ring[0], extent }
    : { type: "Polygon", coordinates: [ring] };
  let number = 1;
  while (state.files.some((file) => file.name === `drawn-${number}.geojson`)) number += 1;
  const name = [{ text: `Drawn zone ${number}` }];
  const properties = { identifier: `drawn-${number}`, name, type: "PROHIBITED" };
  const text = JSON.stringify({
    type: "FeatureCollection",
    features: [{ type: "Feature", properties, geometry }],
  });
  await upload(`drawn-${number}.geojson`, new Blob([text]), "drawing");
}

/** Takes a click at `at` as a corner, if a zone is being drawn. */
export function takesCorner(at: L.LatLng): boolean {
  if (!sketch) return false;
  const { isCircle, corners } = sketch;
  const isOn = (corner?: L.LatLng) =>
    corner && map.project(corner).distanceTo(map.project(at)) < CLOSING_PX;
  const closes = isOn(corners[0]) || isOn(corners.at(-1));
  if (!closes) corners.push(at);
  if (isCircle ? corners.length === 2 : closes && corners.length >= 3) void finish();
  else show();
  return true;
}

export function startSketch(): void {
  for (const [id, isCircle] of [
    ["draw-area", false],
    ["draw-circle", true],
  ] as const) {
    byId(id).addEventListener("click", () => {
      sketch = { isCircle, corners: [] };
      map.closePopup().getContainer().focus();
      show();
    });
  }
  map.on("mousemove", ({ latlng }) => preview(latlng));
  addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
  on(["tab", "stops"], () => sketch && show());
}
