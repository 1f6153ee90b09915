// The Mission tab: the conflicts of a mission that was made anywhere, and its repair.

import L from "leaflet";
import type { CheckReply, RepairReply } from "./api";
import { button, byId, count, fill, make, metres, sentence } from "./dom";
import { BLUE, GREEN, INK, RED } from "./looks";
import { cased, fit, layerFor, map, mark, points, toLatLng } from "./map";
import {
  busy,
  clearance,
  explain,
  figures,
  flightTime,
  headline,
  note,
  offer,
  remarks,
  setCommand,
  warning,
} from "./report";
import { coalesced, failed, post } from "./requests";
import { on, openFile, settings, state } from "./state";

/** The most conflicts that are listed and marked. */
const MOST_SHOWN = 200;

const layer = layerFor("mission");
const repairLayer = layerFor("mission");
let verdict: CheckReply | undefined;
let fitted: number | undefined;
/** Counts the checks, so that a repair of what has since changed is not shown. */
let round = 0;

export function missionCorners(): L.LatLng[] {
  return verdict?.lines.flatMap(points) ?? [];
}

function draw({ lines, conflicts, fences }: CheckReply): void {
  for (const { restriction, volumes } of fences) {
    const color = restriction === "inclusion area" ? GREEN : RED;
    const style = { color, weight: 2, dashArray: "8 5", fill: false, interactive: false };
    layer.addLayer(
      L.polygon(
        volumes.flatMap((volume) => volume.rings.map(points)),
        style,
      ),
    );
  }
  const faulty = new Set(conflicts.map((conflict) => conflict.leg - 1));
  const legs = (atFault: boolean) =>
    lines.filter((_, at) => faulty.has(at) === atFault).map(points);
  if (lines.length) layer.addLayer(mark({ lat: lines[0][0], lon: lines[0][1] }, "pin", "H"));
  layer.addLayer(cased(legs(false), BLUE)).addLayer(cased(legs(true), INK, "2 7"));
  conflicts.slice(0, MOST_SHOWN).forEach(({ at }, index) => {
    layer.addLayer(mark(at, "conflict", String(index + 1)));
  });
}

function describe(name: string, checked: CheckReply) {
  const { clear, conflicts, unfollowed, legs } = checked;
  const entries = conflicts.slice(0, MOST_SHOWN).map(({ at, message }, index) => {
    const show = () => map.setView(toLatLng(at), Math.max(map.getZoom(), 15));
    const words = button(sentence(message.replace(/, at [-\d.,]+$/, "")), show, "plain");
    return make("li", "", make("span", "conflict", String(index + 1)), words);
  });
  const faults = conflicts.length ? count(conflicts.length, "conflict") : "cannot be followed";
  return [
    headline(clear, `${name.replace(/.*[\\/]/, "")}: ${clear ? "clear" : faults}`),
    figures({
      Legs: String(legs),
      "Flight time": flightTime(checked.duration_s),
      ...(clear && { Clearance: clearance(checked) }),
    }),
    entries.length > 0 && make("ol", "conflicts", ...entries),
    ...unfollowed
      .slice(0, MOST_SHOWN)
      .map((it) => warning(`not checked: item ${it.item}: ${it.reason}`)),
    ...remarks(checked),
  ];
}

const recheck = coalesced(async () => {
  round += 1;
  if (state.tab !== "mission") return;
  const [file, result] = [openFile("mission"), byId("verdict")];
  const answer = file && (await busy(result, post<CheckReply>("check", { settings: settings() })));
  verdict = answer && !failed(answer) ? answer : undefined;
  for (const group of [layer, repairLayer]) group.clearLayers();
  for (const id of ["repaired", "repaired-files"]) fill(byId(id));
  byId("repairing").hidden = !verdict?.conflicts.length;
  setCommand("mission", answer?.command);
  if (!file || !answer) {
    const help = "Open a QGroundControl .plan or a .waypoints file to check every leg of it.";
    fill(
      result,
      make("p", "", help),
      button("Open a mission…", () => byId("chooser").click(), "primary"),
    );
  } else if (failed(answer)) {
    fill(result, explain(answer, layer));
  } else {
    if (fitted !== file.id) fit(missionCorners());
    fitted = file.id;
    draw(answer);
    fill(result, ...describe(file.name, answer));
  }
});

const repair = coalesced(async () => {
  const [asked, result] = [round, byId("repaired")];
  const options = {
    drop_blocked: byId("drop-blocked").checked,
    add_fence: byId("add-fence").checked,
  };
  const body = { settings: settings(), options };
  fill(result, make("p", "note", "Repairing…"));
  const answer = await post<RepairReply>("repair", body);
  if (asked !== round) return;
  repairLayer.clearLayers();
  setCommand("mission", answer.command);
  fill(byId("repaired-files"));
  if (failed(answer)) return void fill(result, explain(answer, repairLayer));
  const changes = answer.in_words.map(note);
  repairLayer.addLayer(cased(answer.lines.map(points), BLUE));
  fill(
    result,
    headline(true, "Repaired, and checked again"),
    figures({
      Length: metres(answer.length_m),
      Before: metres(answer.original_length_m),
      "Flight time": flightTime(answer.flight_time_s),
      Clearance: clearance(answer),
    }),
    make("details", "", make("summary", "", count(answer.in_words.length, "change")), ...changes),
    ...remarks(answer),
  );
  offer(byId("repaired-files"), {
    path: "repair",
    body,
    stem: "repaired",
    missions: answer.formats,
    lacksGround: answer.unchecked.includes("ground"),
  });
  byId("repaired-files").scrollIntoView({ block: "nearest" });
});

export function startMission(): void {
  on(["settings", "files", "tab"], recheck);
  byId("repair").addEventListener("click", repair);
}
