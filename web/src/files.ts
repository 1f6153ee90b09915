// The open files: dropping them in, listing them and closing them.

import type { FileKind, FilesReply, OpenFile } from "./api";
import { button, byId, type Child, count, fill, make } from "./dom";
import { explain, warning } from "./report";
import { coalesced, download, failed, request, watcher, type Trouble } from "./requests";
import { openFile, setFiles, showTab, state } from "./state";
import { setStops } from "./stops";
import { fitZones, refreshZones } from "./zones";

/** The most warnings that are listed for one file. */
const MOST_WARNINGS = 50;

let workspace: FilesReply;

function say(...children: Child[]): void {
  const status = fill(byId("file-status"), ...children);
  if (status.firstChild) status.scrollIntoView({ block: "nearest" });
}

function entry(file: OpenFile): HTMLElement {
  const [name, zones] = [file.name.replace(/.*[\\/]/, ""), file.zones.end - file.zones.start];
  const holds = zones || file.kind === "zones" ? count(zones, "zone") : file.kind;
  const about = file.kind === "example" ? `${holds}, made up` : holds;
  const save = async () => {
    const failure = await download(`files/${file.id}`, name.replace(/(\.[^.]*)?$/, ".geojson"));
    say(failure ? explain(failure) : null);
  };
  const close = async () => say(take(await request(`files/${file.id}`, { method: "DELETE" })));
  const warnings = file.warnings.slice(0, MOST_WARNINGS).map(warning);
  const summary = make("summary", "", count(file.warnings.length, "warning"));
  return make(
    "li",
    "",
    make("span", "", name, make("small", "", about)),
    zones > 0 && button("Save", save, "quiet", `Save ${name} as GeoJSON`),
    button("×", close, "quiet", `Close ${name}`),
    warnings.length > 0 && make("details", "", summary, ...warnings),
  );
}

/** Takes the server's list of files as the page's, or gives back why there is none. */
function take(answer: FilesReply | Trouble): HTMLElement | undefined {
  if (failed(answer)) return explain(answer);
  if (answer.revision === workspace?.revision) return;
  workspace = answer;
  fill(byId("files"), ...answer.files.map(entry));
  setFiles(answer);
}

/** Opens `content` on the server. */
export async function upload(name: string, content: Blob, kind?: FileKind): Promise<void> {
  const query = new URLSearchParams({ name, ...(kind && { kind }) });
  const tooLarge = { error: `${name} holds more than ${workspace.max_file_bytes >> 20} MiB` };
  const replaces = state.files.some((file) => file.name === name);
  const reading = make("p", "note", `Reading ${name}…`);
  byId("file-status").append(reading);
  const trouble = take(
    content.size > workspace.max_file_bytes
      ? tooLarge
      : await request<FilesReply>(`files?${query}`, { method: "POST", body: content }),
  );
  reading.remove();
  const replaced = replaces && warning(`this took the place of the ${name} that was open`);
  say(...byId("file-status").children, trouble ?? replaced);
}

async function open(files: File[]): Promise<void> {
  say();
  const [before, wasExample] = [new Set(state.files.map((file) => file.id)), openFile("example")];
  for (const file of files) await upload(file.name, file);
  const kinds = state.files.filter((file) => !before.has(file.id)).map((file) => file.kind);
  if (kinds.includes("zones") && wasExample) setStops([null, null]);
  if (kinds.includes("mission")) return showTab("mission");
  if (kinds.includes("traffic")) showTab("traffic");
  const isPlanning = state.tab === "mission" || state.stops.some(Boolean);
  if (kinds.includes("zones") && !isPlanning) await refreshZones().then(() => fitZones());
}

export function startFiles(first: FilesReply): void {
  take(first);
  const refresh = coalesced(async () => say(take(await request("files"))));
  watcher.saw = (revision) => void (revision !== workspace.revision && refresh());

  const [chooser, cover] = [byId("chooser"), byId("drop")];
  byId("open").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    void open([...chooser.files!]);
    chooser.value = "";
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
