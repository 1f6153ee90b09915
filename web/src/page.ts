// Starts the page: fetches the workspace, joins the parts, and decides what a click means.

import "leaflet/dist/leaflet.css";
import "./page.css";
import type L from "leaflet";
import type { FilesReply } from "./api";
import { all, byId, fill } from "./dom";
import { startFields } from "./fields";
import { startFiles } from "./files";
import { fit, map, offerBaseMap, toLatLng, toPlace } from "./map";
import { missionCorners, startMission } from "./mission";
import { showPlace } from "./popup";
import { explain, startCommand } from "./report";
import { failed, request } from "./requests";
import { routeCorners, startRoute } from "./route";
import { startSketch, takesCorner } from "./sketch";
import { changed, on, openFile, setFiles, showTab, state } from "./state";
import { moveStop, startStops, unplaced } from "./stops";
import { startTraffic } from "./traffic";
import { fitZones, refreshZones, startZones, zonesAt } from "./zones";

const EXAMPLE_FLIGHT = [
  { lat: 47, lon: 15 },
  { lat: 47.045, lon: 15.13 },
];

async function click(at: L.LatLng): Promise<void> {
  if (takesCorner(at)) return;
  if (unplaced() >= 0) moveStop(unplaced(), toPlace(at));
  else showPlace(at, await zonesAt(at));
}

function startClicks(): void {
  // A click beside an open popup only closes it.
  let hadPopup = false;
  map.on("preclick", () => (hadPopup = Boolean(map.getPane("popupPane")?.firstChild)));
  map.on("click", ({ latlng }) => hadPopup || click(latlng));
  map.on("keydown", ({ originalEvent: key }) => {
    if (key.key !== "Enter" || key.target !== map.getContainer()) return;
    key.preventDefault();
    void click(map.getCenter());
  });
}

function startTabs(): void {
  const tabs = all("[name=tab]");
  for (const tab of tabs) tab.addEventListener("change", () => showTab(tab.value));
  on(["tab"], () => {
    map.closePopup();
    for (const tab of tabs) tab.checked = tab.value === state.tab;
    for (const part of all("[data-tabs]")) part.hidden = !part.dataset.tabs!.includes(state.tab);
  });
}

async function fitAll(): Promise<void> {
  const stops = state.stops.filter((stop) => stop !== null).map(toLatLng);
  const corners = state.tab === "mission" ? missionCorners() : [...stops, ...routeCorners()];
  if (corners.length > 1) fit(corners);
  else if (state.tab !== "mission" || !openFile("mission"))
    await refreshZones().then(() => fitZones());
}

/** Keeps the user's choices through a reload, for as long as this run of the server lasts. */
function remember(): void {
  Object.assign(state, JSON.parse(sessionStorage.getItem(state.run) ?? "{}"));
  addEventListener("pagehide", () => {
    const { tab, stops, settings } = state;
    sessionStorage.setItem(state.run, JSON.stringify({ tab, stops, settings }));
  });
}

function start(workspace: FilesReply): void {
  setFiles(workspace);
  state.settings = workspace.settings;
  if (openFile("example")) state.stops = [...EXAMPLE_FLIGHT];
  state.tab = (openFile("mission") ?? openFile("traffic"))?.kind ?? "route";
  remember();
  offerBaseMap(workspace.tiles);
  startZones(showPlace);
  startTabs();
  startClicks();
  startCommand();
  startFields();
  startStops();
  startSketch();
  startRoute();
  startMission();
  startTraffic();
  void fitAll();
  startFiles(workspace);
  changed("tab");
  changed("settings");
  byId("fit").addEventListener("click", fitAll);
}

const workspace = await request<FilesReply>("files");
if (failed(workspace)) fill(byId("route"), explain(workspace));
else start(workspace);
