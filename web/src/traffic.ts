// The Traffic tab: the open tracks, and a simulated flight among them or among made-up aircraft.

import L from "leaflet";
import { type Encounter, MOVING_METHODS, type SimulateReply, type Track } from "./api";
import { addOptions, button, make } from "./dom";
import { BLUE, GREY, INK } from "./looks";
import { cased, map, mark, points, thin, toLatLng } from "./map";
import { numbered } from "./numbers";
import { movers, sampleAt, seek, startPlayback } from "./playback";
import { figures, headline, note, warnings } from "./report";
import { coalesced, failed, requestAt } from "./requests";
import { missingStop } from "./route";
import { openFile, settings, state, view } from "./state";
import { stopPins } from "./stops";
import type { TaskView } from "./task";
import { byName, clock, count, duration, metres, whole } from "./words";
import { heed } from "./workspace";

/** The most conflicts that are listed and marked. */
const MOST_SHOWN = 50;
/** A traffic's clock that is past this many seconds counts from 1970. */
const DATED_S = 1e9;

const trackLayer = L.layerGroup().addTo(map);
let tracks: L.LatLng[][] = [];

/** Draws the open file's tracks, whether or not a flight meets them. */
export const loadTracks = coalesced(async () => {
  const isWanted = state.job.task === "traffic" && openFile("traffic");
  const answer = isWanted ? await requestAt<Track[]>("traffic", state.workspace.revision) : [];
  tracks = failed(answer) ? [] : answer.map((track) => points(track.line));
  trackLayer.clearLayers();
  if (tracks.length) thin(tracks, { color: GREY, pane: "site", className: "tracks" }).addTo(trackLayer);
  if (failed(answer)) await heed(answer);
});

function otherAt({ traffic: others }: SimulateReply, { id, time_s }: Encounter) {
  return sampleAt(others.find((it) => it.id === id)?.path ?? [], time_s);
}

function inWords(flight: SimulateReply, met: Encounter): string {
  // A result leaves out the paths of aircraft that stay far away.
  const other = otherAt(flight, met);
  const parts = [
    `${met.id}: ${metres(met.distance_m)} away after ${duration(met.time_s - flight.path[0].time_s)}`,
    met.time_s > DATED_S && `${clock(1000 * met.time_s)} UTC`,
    other && (other.alt_m === undefined ? "altitude unknown" : `altitude ${whole(other.alt_m)} m`),
  ];
  return parts.filter(Boolean).join(", ");
}

export const traffic: TaskView<SimulateReply> = {
  question() {
    const { stops, traffic: task } = state.job;
    const unused = openFile("traffic") ? { generate: null } : { depart: null, altitude: null };
    const [from, to] = [stops[0], stops.at(-1)].map((it) => it && { lat: it.lat, lon: it.lon });
    const body = { from, to, ...task, ...unused, settings: settings() };
    return missingStop() ?? (state.isDragging ? "let go to fly" : { path: "simulate", body });
  },
  pins: stopPins,
  corners: (flight) => (flight?.path.length ? flight.path.map(toLatLng) : trackCorners()),
  formats: () => ({ html: "Report .html", svg: "Picture .svg", csv: "Path .csv", json: "All .json" }),

  describe(flight) {
    const { arrived, conflicts, closest, path, steps, guided, overrides } = flight;
    const visit = (met: Encounter, lead = "") => {
      const share = (met.time_s - path[0].time_s) / (flight.duration_s || 1);
      return button(lead + inWords(flight, met), () => seek(share), "plain");
    };
    const entry = (met: Encounter, index: number) =>
      make("li", "", make("span", "conflict", String(index + 1)), visit(met));
    const kept = conflicts.length ? `with ${count(conflicts.length, "conflict")}` : "and kept its distance";
    const reason = byName(flight.reason?.split("\n")[0] ?? "", flight.names);
    const helped = `of ${steps} moves, the guide made ${guided} and the safety layer ${overrides}`;
    return [
      headline(arrived && !conflicts.length, arrived ? `Arrived, ${kept}` : `Did not arrive: ${reason}`),
      figures({
        Length: metres(flight.length_m),
        Time: duration(flight.duration_s),
        Closest: closest ? metres(closest.distance_m) : "none",
      }),
      closest && visit(closest, "Closest was "),
      ...warnings(flight.warnings),
      guided + overrides > 0 && note(`flown by ${flight.flown_by}: ${helped}`),
      make("ol", "conflicts", ...conflicts.slice(0, MOST_SHOWN).map(entry)),
      conflicts.length > MOST_SHOWN && note(`only the first ${MOST_SHOWN} are listed and marked`),
    ];
  },

  draw(flight, layer) {
    const { path, closest, conflicts } = flight;
    if (!path.length) return;
    const ownAt = ({ time_s }: Encounter) => sampleAt(path, time_s) ?? path.at(-1)!;
    const trails = flight.traffic.map((other) => other.path.map(toLatLng));
    layer.addLayer(thin(trails, { color: INK, weight: 1, opacity: 0.35 }));
    layer.addLayer(cased([path.map(toLatLng)], BLUE));
    layer.addLayer(numbered(conflicts.slice(0, MOST_SHOWN).map(ownAt))).addLayer(movers(flight));
    if (!closest) return;
    const ends = [ownAt(closest), otherAt(flight, closest) ?? ownAt(closest)];
    layer.addLayer(thin([ends.map(toLatLng)], { color: INK, weight: 3 }));
    layer.addLayer(mark(ends[1], "tag closest", `Closest was ${inWords(flight, closest)}`, 2000));
  },
};

export function trackCorners(): L.LatLng[] {
  return tracks.flat();
}

export function startTraffic(): void {
  addOptions("pilot", MOVING_METHODS);
  startPlayback();
  view(loadTracks, () => [state.workspace, state.job.task === "traffic"]);
}
