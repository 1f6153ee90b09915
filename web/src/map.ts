// The Leaflet map, and the few ways in which things are put on it.

import L from "leaflet";
import type { Line, Place } from "./api";
import { byId, make } from "./dom";
import { beside } from "./parts";

/** How far the key may reach from the map's left edge, with room for a pin. */
const KEY_PX = 290;

export const map = L.map("map", {
  center: [30, 0],
  zoom: 2,
  minZoom: 2,
  maxZoom: 21,
  // At a half step tiles are scaled down, so they stay sharp.
  zoomSnap: 0.5,
  zoomControl: false,
  doubleClickZoom: false,
  fadeAnimation: false,
});
map.attributionControl.setPrefix("Leaflet");
L.control.zoom({ position: "topright" }).addTo(map);
L.control.scale({ imperial: false, position: "bottomright" }).addTo(map);
new ResizeObserver(() => map.invalidateSize({ pan: false })).observe(map.getContainer());

// What the user gives has panes of its own, which do not fade with a result that is out of date.
map.createPane("site").style.zIndex = "350";
map.createPane("pins").style.zIndex = "620";

/** `place` on the copy of the world that is in view. */
export function toLatLng({ lat, lon }: Place): L.LatLng {
  return L.latLng(lat, beside(lon, map.getCenter().lng));
}

/** To a tenth of a metre, which keeps the command line short. */
export function toPlace(at: L.LatLng): Place {
  return { lat: Number(at.lat.toFixed(6)), lon: Number(beside(at.lng, 0).toFixed(6)) };
}

export function points(line: Line): L.LatLng[] {
  let lon = map.getCenter().lng;
  return Array.from({ length: line.length / 2 }, (_, at) =>
    L.latLng(line[2 * at], (lon = beside(line[2 * at + 1], lon))),
  );
}

/** Lines with a white edge, which show on any zone. */
export function cased(lines: L.LatLng[][], color: string, dashArray?: string): L.Layer {
  return L.layerGroup([
    L.polyline(lines, { interactive: false, color: "white", weight: 6.5, opacity: 0.85 }),
    L.polyline(lines, { interactive: false, color, weight: 3.5, dashArray }),
  ]);
}

export function thin(lines: L.LatLng[][], style: L.PolylineOptions): L.Layer {
  return L.polyline(lines, { interactive: false, weight: 1.5, ...style });
}

export function icon(className: string, text = ""): L.DivIcon {
  return L.divIcon({ className: "anchor", iconSize: [0, 0], html: make("div", className, text) });
}

/** A mark that takes neither clicks nor the keyboard's focus. */
export function mark(at: Place, className: string, text = "", zIndexOffset = 0): L.Marker {
  const options = { interactive: false, keyboard: false, zIndexOffset };
  return L.marker(toLatLng(at), { icon: icon(className, text), ...options });
}

export function fit(corners: L.LatLng[]): void {
  if (!corners.length) return;
  map.invalidateSize({ pan: false });
  const { x, y } = map.getSize();
  // The tools and the folded key take a strip of any map, and the open key a corner.
  const [side, strip] = [0.08 * x, Math.max(0.13 * y, Math.min(64, 0.22 * y))];
  const left = byId<HTMLDetailsElement>("key").open ? Math.min(KEY_PX, 0.35 * x) : 0;
  map.fitBounds(L.latLngBounds(corners), {
    paddingTopLeft: [Math.max(left, side), strip],
    paddingBottomRight: [side, strip],
    maxZoom: 18,
    animate: false,
  });
}

/** Sets up the switch for the base map. No tile is asked for until it is turned on. */
export function offerBaseMap(template: string): void {
  const credit =
    '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';
  const attribution = template.includes("openstreetmap") ? credit : "";
  const tiles = L.tileLayer(template, { maxNativeZoom: 19, maxZoom: 21, attribution });
  const toggle = byId("base-map");
  toggle.parentElement!.title = `Asks ${template.split("/")[2]} for the area in view`;
  toggle.addEventListener("change", () => {
    map.getContainer().classList.toggle("based", toggle.checked);
    if (toggle.checked) tiles.addTo(map);
    else tiles.remove();
  });
}
