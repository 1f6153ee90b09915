// The open files: dropping them in, listing them and closing them.

import type { FilesReply, OpenFile, Opened } from "./api";
import { button, byId, fill, make, onClick } from "./dom";
import { saveFile } from "./downloads";
import { fit } from "./map";
import { failed } from "./requests";
import { fitResult, result } from "./result";
import { type Notice, notify, state, update, view } from "./state";
import { setStops } from "./stops";
import { loadTracks, trackCorners } from "./traffic";
import { baseName, count } from "./words";
import { change, dropExampleFlight, newJob } from "./workspace";
import { fitZones } from "./zones";

/** What the user has said that a file holds, where its content cannot tell. */
type Purpose = "stops" | "area" | "corridor";

function entry(file: OpenFile): HTMLElement {
  const [name, zones] = [baseName(file.name), file.zones.end - file.zones.start];
  // Under another revision the identifier may mean another file.
  const path = `files/${file.id}?revision=${state.workspace.revision}`;
  const save = () => saveFile(path, {}, name.replace(/(\.[^.]*)?$/, ".geojson"));
  const close = async () => {
    const answer = await change(path, { method: "DELETE" });
    if (failed(answer)) notify("error", `${name} was not closed: ${answer.error}`);
  };
  const about = [
    zones ? count(zones, "zone") : file.kind,
    file.kind === "example" && "made up",
    file.warnings.length > 0 && count(file.warnings.length, "warning"),
  ];
  const isFetched = file.kind === "terrain" && file.name === "auto";
  const shown = isFetched ? "Copernicus tiles" : name;
  return make(
    "li",
    "",
    make("span", "", shown, make("small", "", about.filter(Boolean).join(", "))),
    zones > 0 && button("Save", save, "quiet", `Save ${name} as GeoJSON`),
    button("×", close, "quiet", `Close ${shown}`),
  );
}

/** Takes what a file gave that belongs to this tab alone. */
async function adopt({ job, stops, shapes, warnings }: Opened, purpose?: Purpose): Promise<void> {
  update(() => {
    if (job) Object.assign(state, { job, liftedFrom: [], unread: new Map(), sketch: undefined });
    if (shapes) Object.assign(state.job.survey, { shapes, corridor: purpose === "corridor" });
    if (stops) state.job.task = "route";
  });
  if (stops) setStops(stops);
  for (const text of warnings) notify("warning", text);
  if (state.job.task === "mission") await result.settled();
  await fitResult();
}

/** Goes to the tab that uses `file`, and brings it into view. */
async function show(file: OpenFile): Promise<void> {
  if (file.kind === "zones" && state.job.task !== "mission") await fitZones(file.zones);
  if (file.kind === "mission") {
    update(() => Object.assign(state.job, { task: "mission", repairs: false }));
    await result.settled().then(fitResult);
  }
  if (file.kind === "traffic") {
    update(() => {
      state.job.task = "traffic";
      dropExampleFlight();
    });
    for (const text of file.warnings) notify("warning", text);
    await loadTracks().then(() => fit(trackCorners()));
  }
}

async function send(file: File, kind?: Purpose): Promise<FilesReply | undefined> {
  const most = state.workspace.max_file_bytes;
  if (file.size > most) return void notify("error", `${file.name} holds more than ${most >> 20} MiB`);
  const reading: Notice = { kind: "progress", text: `reading ${file.name}…` };
  update(() => (state.notices = [...state.notices, reading]));
  const query = new URLSearchParams({ name: file.name, ...(kind && { kind }) });
  const answer = await change(`files?${query}`, { method: "POST", body: file });
  update(() => (state.notices = state.notices.filter((it) => it !== reading)));
  return failed(answer) ? void notify("error", answer.error) : answer;
}

async function open(files: File[], purpose?: Purpose): Promise<void> {
  update(() => (state.notices = []));
  for (const file of files) {
    const before = state.workspace.files;
    const answer = await send(file, purpose);
    if (!answer) continue;
    const isGone = ({ id, kind }: OpenFile) =>
      kind !== "example" && !answer.files.some((it) => it.id === id);
    for (const { name } of before.filter(isGone)) {
      notify("warning", `${file.name} took the place of the ${baseName(name)} that was open`);
    }
    await (answer.opened ? adopt(answer.opened, purpose) : show(answer.files.at(-1)!));
  }
}

export function startFiles(): void {
  view(
    () => fill(byId("files"), ...state.workspace.files.map(entry)),
    () => [state.workspace],
  );
  onClick("new-job", () => update(newJob));

  const [chooser, cover] = [byId("chooser"), byId("drop")];
  let purpose: Purpose | undefined;
  for (const kind of [undefined, "stops", "area", "corridor"] as const) {
    onClick(kind ? `open-${kind}` : "open", () => {
      purpose = kind;
      chooser.multiple = !kind;
      chooser.click();
    });
  }
  chooser.addEventListener("change", () => {
    void open([...chooser.files!], purpose);
    [chooser.value, purpose] = ["", undefined];
  });
  addEventListener("dragover", (event) => {
    event.preventDefault();
    cover.hidden = !event.dataTransfer?.types.includes("Files");
  });
  cover.addEventListener("dragleave", () => (cover.hidden = true));
  addEventListener("drop", (event) => {
    event.preventDefault();
    cover.hidden = true;
    void open([...event.dataTransfer!.files]);
  });
}
