// Starts the page: fills the state, joins the views to it, and decides what a click means.

import "leaflet/dist/leaflet.css";
import "./page.css";
import type L from "leaflet";
import type { FilesReply } from "./api";
import { startChips } from "./chips";
import { byId, fill } from "./dom";
import { startDownloads } from "./downloads";
import { explain } from "./failure";
import { startFields } from "./fields";
import { startFiles } from "./files";
import { startFind } from "./find";
import { startFrame } from "./frame";
import { startGround } from "./ground";
import { map, offerBaseMap, toPlace } from "./map";
import { startOriginal } from "./mission";
import { startPins } from "./pins";
import { showPlace, startPopup } from "./popup";
import { failed, request } from "./requests";
import { fitResult, result, startResult, task } from "./result";
import { startRival } from "./route";
import { addCorner, startSketch } from "./sketch";
import { state, update } from "./state";
import { moveStop, startStops, unplaced } from "./stops";
import { startSurvey } from "./survey";
import { loadTracks, startTraffic } from "./traffic";
import { restore } from "./workspace";
import { atlas, loadZones, startZones } from "./zones";

async function click(at: L.LatLng): Promise<void> {
  if (state.sketch) return addCorner(state.sketch, at);
  await loadZones();
  const found = await atlas.at(toPlace(at), map.getZoom());
  const stop = unplaced();
  if (stop === undefined || found.total) await showPlace(at, found);
  else moveStop(stop, toPlace(at));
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

async function start(workspace: FilesReply): Promise<void> {
  restore(workspace);
  offerBaseMap(workspace.tiles);
  // Views are drawn in this order: the inputs, then what is asked for them, then what shows that.
  startFrame();
  startStops();
  startFields();
  startSurvey();
  startTraffic();
  startPins(() => task().pins());
  startZones();
  startResult();
  startRival(result);
  startOriginal();
  startDownloads();
  startChips();
  startGround();
  startFiles();
  startSketch();
  startFind();
  startPopup();
  startClicks();
  update();
  if (state.job.task === "mission") await result.settled();
  await loadTracks().then(fitResult);
}

const workspace = await request<FilesReply>("files");
if (failed(workspace)) fill(byId("result"), explain(workspace));
else await start(workspace);
