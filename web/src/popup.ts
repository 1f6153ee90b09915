// What a click on the map opens: the zones at that place, and what can be done there.

import L from "leaflet";
import { button, make, sentence } from "./dom";
import { map, toPlace } from "./map";
import { lift, state } from "./state";
import { insertStop, moveStop } from "./stops";
import type { Details } from "./worker";
import { outline, swatch } from "./zones";

const chosen = L.layerGroup().addTo(map);

function closing(text: string, action: () => void): HTMLButtonElement {
  return button(text, () => {
    map.closePopup();
    action();
  });
}

function card(zone: Details): HTMLElement {
  const facts = [
    ["Identifier", zone.id],
    ["Restriction", sentence(zone.restriction)],
    ["Class", zone.classes.join(", ")],
    ["Heights", sentence(zone.heights.join("; "))],
    ["Active", sentence(zone.active)],
  ].filter(([, value]) => value);
  const isLifted = [...state.settings.allow, ...state.settings.caution].includes(zone.id);
  const actions = [
    isLifted && closing("Keep out again", () => lift(zone.id)),
    zone.look !== "o" && closing("Allow: I am authorised", () => lift(zone.id, "allow")),
    "bp".includes(zone.look) && closing("Caution", () => lift(zone.id, "caution")),
  ];
  return make(
    "article",
    "zone",
    make("h3", "", swatch(zone.look), zone.name || zone.id),
    make(
      "dl",
      "",
      ...facts.flatMap(([term, value]) => [make("dt", "", term), make("dd", "", value)]),
    ),
    zone.message && make("p", "message", zone.message),
    make("div", "row", ...actions),
  );
}

export function showPlace(at: L.LatLng, zones: Details[]): void {
  const place = toPlace(at);
  const stops = make(
    "div",
    "row",
    closing("Start here", () => moveStop(0, place)),
    state.tab === "route" && closing("Stop here", () => insertStop(place)),
    closing("Goal here", () => moveStop(state.stops.length - 1, place)),
  );
  const content = make(
    "div",
    "place",
    make("p", "note", `${place.lat}, ${place.lon}`),
    state.tab !== "mission" && stops,
    ...zones.map(card),
  );
  const maxHeight = Math.min(380, map.getSize().y - 130);
  const options = { minWidth: 270, maxWidth: 320, maxHeight, autoPanPadding: L.point(20, 70) };
  const popup = L.popup(options).setLatLng(at).setContent(content).openOn(map);
  outline(
    zones.slice(0, 1).map((zone) => zone.id),
    chosen,
  );
  content.addEventListener("keydown", ({ key }) => key === "Escape" && popup.close());
  popup.on("remove", () => {
    chosen.clearLayers();
    if (document.activeElement === document.body) map.getContainer().focus({ preventScroll: true });
  });
  content.querySelector("button")?.focus({ preventScroll: true });
}
