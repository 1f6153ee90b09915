// What a click on the map opens: the zones at that place, and what can be done there.

import L from "leaflet";
import type { Periods, Place } from "./api";
import { button, type Child, make } from "./dom";
import { isLifted, lift } from "./lifts";
import { map, toPlace } from "./map";
import { failed, posting, request } from "./requests";
import { set, state, view } from "./state";
import { insertStop, moveStop } from "./stops";
import { baseName, count, sentence, withoutMarkup } from "./words";
import type { Details, Found } from "./worker";
import { heed } from "./workspace";
import { outline, swatch, zoneFiles } from "./zones";

const chosen = L.layerGroup().addTo(map);

function closing(text: string, action: () => void): HTMLButtonElement {
  return button(text, () => {
    map.closePopup();
    action();
  });
}

function schedule({ periods, is_active: isActive }: Periods): HTMLElement {
  const isTimed = isActive !== null && periods[0] !== "always";
  const now = isTimed && make("li", "headline", `${isActive ? "Active" : "Not active"} at the departure`);
  return make("ul", "", now, ...periods.map((period) => make("li", "", sentence(period))));
}

function card(zone: Details, periods: Periods): HTMLElement {
  const file = state.workspace.files.find(({ zones }) => zone.index < zones.end)!;
  const facts: [string, Child][] = [
    ["Identifier", zone.id],
    ["File", baseName(file.name)],
    ["Restriction", sentence(zone.restriction)],
    ["Class", zone.classes.join(", ")],
    ["Heights", sentence(zone.heights.join("; "))],
    ["Active", schedule(periods)],
    ["Conditions", zone.conditions],
    ["Contact", zone.contact],
  ];
  const rows = facts
    .filter(([, value]) => value)
    .flatMap(([term, value]) => [make("dt", "", term), make("dd", "", value)]);
  // A description in KML is HTML.
  const message = /\.(km[lz]|zip)$/i.test(file.name) ? withoutMarkup(zone.message) : zone.message;
  const selector = `${file.name}#${zone.id}`;
  const actions = [
    isLifted(selector) && closing("Keep out again", () => lift(selector)),
    zone.look !== "o" && closing("Allow: I am authorised", () => lift(selector, "allow")),
    "bp".includes(zone.look) && closing("Caution", () => lift(selector, "caution")),
  ];
  return make(
    "article",
    "zone",
    make("h3", "", swatch(zone.look), zone.name || zone.id),
    make("dl", "", ...rows),
    message && make("p", "message", message),
    make("div", "row", ...actions),
  );
}

function uses(place: Place): Child[] {
  const { task, stops, settings } = state.job;
  const hasStops = task === "route" || task === "traffic";
  const addRally = () => set("settings.rally", [...settings.rally, [place.lat, place.lon]]);
  return [
    hasStops && closing("Start here", () => moveStop(0, place)),
    task === "route" && closing("Stop here", () => insertStop(place)),
    hasStops && closing("Goal here", () => moveStop(stops.length - 1, place)),
    task === "survey" && closing("Take off here", () => set("survey.from", place)),
    (task === "route" || task === "survey") && closing("Rally point here", addRally),
  ];
}

export async function showPlace(at: L.LatLng, { zones, total }: Found): Promise<void> {
  const [place, indexes] = [toPlace(at), zones.map((zone) => zone.index)];
  const { revision } = state.workspace;
  const body = { zones: indexes, depart: state.job.settings.depart, revision };
  const periods = zones.length ? await request<Periods[]>("periods", posting(body)) : [];
  if (failed(periods)) return heed(periods);
  if (revision !== state.workspace.revision) return;
  const content = make(
    "div",
    "place",
    make("p", "note", `${place.lat}, ${place.lon}`),
    make("div", "row", ...uses(place)),
    ...zones.map((zone, index) => card(zone, periods[index])),
    total > zones.length && make("p", "note", `And ${count(total - zones.length, "larger zone")}.`),
  );
  const { x: width, y: height } = map.getSize();
  const popup = L.popup({
    minWidth: Math.min(290, width - 90),
    maxWidth: Math.min(340, width - 90),
    maxHeight: Math.min(400, height - 120),
    autoPanPaddingTopLeft: [10, 60],
  });
  popup.setLatLng(at).setContent(content).openOn(map);
  outline(indexes.slice(0, 1), chosen);
  content.addEventListener("keydown", ({ key }) => key === "Escape" && popup.close());
  popup.on("remove", () => {
    chosen.clearLayers();
    if (document.activeElement === document.body) map.getContainer().focus({ preventScroll: true });
  });
  // Not a button, or a second Enter could allow a zone.
  content.tabIndex = -1;
  content.focus({ preventScroll: true });
}

export function startPopup(): void {
  view(
    () => map.closePopup(),
    () => [zoneFiles(), state.job.task, state.job.settings.depart],
  );
}
