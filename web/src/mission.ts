// The Mission tab: the conflicts of a mission that was made anywhere, and its repair.

import L from "leaflet";
import type { CheckReply, RepairReply } from "./api";
import { button, byId, type Child, make } from "./dom";
import { returnBands } from "./flight";
import { Inquiry } from "./inquiry";
import { BLUE, GREEN, INK, RED } from "./looks";
import { cased, map, mark, points, thin, toLatLng } from "./map";
import { numbered } from "./numbers";
import { clearance, figures, flightTime, headline, note, remarks, warning } from "./report";
import { openFile, set, settings, state, view } from "./state";
import { MISSIONS, type TaskView } from "./task";
import { baseName, byName, count, metres, percent, sentence } from "./words";

/** The most conflicts that are listed and marked. */
const MOST_SHOWN = 200;

const check = () => ({ path: "check", body: { settings: settings() } });

function describeCheck(checked: CheckReply): Child[] {
  const { clear, conflicts, unfollowed, legs, names } = checked;
  const entries = conflicts.slice(0, MOST_SHOWN).map(({ at, message }, index) => {
    const show = () => map.setView(toLatLng(at), Math.max(map.getZoom(), 15));
    const words = sentence(byName(message, names).replace(/, at [-\d.,]+$/, ""));
    return make("li", "", make("span", "conflict", String(index + 1)), button(words, show, "plain"));
  });
  const faults = conflicts.length ? count(conflicts.length, "conflict") : "cannot be followed";
  const repair = () => set("repairs", true);
  return [
    headline(clear, `${baseName(openFile("mission")!.name)}: ${clear ? "clear" : faults}`),
    figures({
      Legs: String(legs),
      "Flight time": flightTime(checked.duration_s),
      ...(clear && { Clearance: clearance(checked) }),
    }),
    conflicts.length > 0 && button("Repair the mission", repair, "primary"),
    ...unfollowed.slice(0, MOST_SHOWN).map((it) => warning(`not checked: item ${it.item}: ${it.reason}`)),
    entries.length > 0 && make("ol", "conflicts", ...entries),
    conflicts.length > MOST_SHOWN && note(`only the first ${MOST_SHOWN} are listed and marked`),
    ...remarks(checked),
  ];
}

function describeRepair(repaired: RepairReply): Child[] {
  const { coverage_lost: lost, in_words: changes, names } = repaired;
  return [
    headline(true, changes.length ? "Repaired, and checked again" : "Clear, with nothing to repair"),
    figures({
      Length: metres(repaired.length_m),
      Before: metres(repaired.original_length_m),
      "Flight time": flightTime(repaired.flight_time_s),
      Clearance: clearance(repaired),
    }),
    lost && warning(`the survey loses ${metres(lost.line_m)} of its lines (${percent(lost.share)})`),
    ...remarks(repaired),
    changes.length > 0 && make("h2", "", count(changes.length, "change")),
    ...changes.map((change) => note(byName(change, names))),
  ];
}

/** The legs of `reply` that are in conflict, or the others. */
function legsOf({ lines, conflicts }: CheckReply | RepairReply, inConflict: boolean): L.LatLng[][] {
  const faulty = new Set(conflicts.map((conflict) => conflict.leg - 1));
  return lines.filter((_, at) => faulty.has(at) === inConflict).map(points);
}

export const mission: TaskView<CheckReply | RepairReply> = {
  question() {
    if (!openFile("mission")) return "open a QGroundControl, Mission Planner, DJI or Litchi mission to check it";
    const repair = { path: "repair", body: { settings: settings(), options: state.job.repair } };
    return state.job.repairs ? repair : check();
  },
  offers: () => [button("Open a mission…", () => byId("open").click(), "primary")],
  pins: () => [],
  corners: (reply) => reply?.lines.flatMap(points) ?? [],
  formats: () => MISSIONS,
  describe: (reply) => ("changes" in reply ? describeRepair(reply) : describeCheck(reply)),

  draw(reply, layer) {
    for (const { restriction, volumes } of reply.fences) {
      const color = restriction === "inclusion area" ? GREEN : RED;
      const style = { color, weight: 2, dashArray: "8 5", fill: false, interactive: false };
      const rings = volumes.flatMap((volume) => volume.rings.map(points));
      layer.addLayer(L.polygon(rings, style));
    }
    layer.addLayer(returnBands(reply.return_lines));
    layer.addLayer(cased(legsOf(reply, false), BLUE)).addLayer(cased(legsOf(reply, true), INK, "2 7"));
    const homes = reply.lines.slice(0, 1).map(([lat, lon]) => ({ lat, lon }));
    for (const home of homes) layer.addLayer(mark(home, "pin", "H"));
    reply.rally.forEach((at, index) => layer.addLayer(mark(at, "pin rally", `R${index + 1}`)));
    const places = reply.conflicts.slice(0, MOST_SHOWN).map((conflict) => conflict.at);
    layer.addLayer(numbered(places, homes));
  },
};

/** Shows the mission as it was, under its repair or the refusal of one. */
export function startOriginal(): void {
  const isRepairing = () => state.job.task === "mission" && state.job.repairs && openFile("mission");
  const original = new Inquiry<CheckReply>(() => (isRepairing() ? check() : undefined));
  const layer = L.layerGroup().addTo(map);
  const draw = () => {
    const lines = original.reply?.lines.map(points);
    layer.clearLayers();
    if (lines) layer.addLayer(thin(lines, { color: INK, dashArray: "2 5", pane: "site" }));
  };
  original.start();
  view(draw, () => [original.answer]);
}
