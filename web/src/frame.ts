// The page's frame: the tabs, which parts show, what folds away on a phone, and the notices.

import type { Task } from "./api";
import { all, button, byId, fill, make, onClick } from "./dom";
import { map } from "./map";
import { note, warning } from "./report";
import { knowsGround, type Notice, openFile, state, update, view } from "./state";

/** What holds now. A part shows if its `data-when` names any of it. */
function conditions(): string[] {
  const { task, survey, repairs } = state.job;
  const hasMission = task === "mission" && openFile("mission");
  const holding = [
    task,
    survey.corridor ? "corridor" : "area",
    openFile("terrain") ? "terrain" : "level",
    openFile("traffic") ? "recorded" : "made-up",
    !knowsGround() && "no-ground",
    hasMission && "open-mission",
    hasMission && repairs && "repairing",
    task !== "traffic" && state.format === "kmz" && "dji",
  ];
  return holding.filter((word) => typeof word === "string");
}

function showConditions(): void {
  const holding = conditions();
  for (const tab of all("[name=tab]")) tab.checked = tab.value === state.job.task;
  for (const part of all("[data-when]")) {
    part.hidden = !part.dataset.when!.split(" ").some((word) => holding.includes(word));
  }
}

function showNotices(): void {
  const words = ({ kind, text }: Notice) => (kind === "progress" ? note(text) : warning(text, kind));
  const dismiss = button("×", () => update(() => (state.notices = [])), "quiet", "Dismiss");
  const list = make("div", "result", ...state.notices.map(words));
  fill(byId("notices"), ...(state.notices.length ? [list, dismiss] : []));
}

export function startFrame(): void {
  for (const tab of all("[name=tab]")) {
    tab.addEventListener("change", () => {
      update(() => {
        state.job.task = tab.value as Task;
        state.sketch = undefined;
      });
    });
  }
  view(showConditions, () => [conditions().join()]);
  view(showNotices, () => [state.notices]);

  const small = matchMedia("(max-width: 600px), (max-height: 500px)");
  const fold = () => {
    for (const part of all<HTMLDetailsElement>("main details")) part.open = !small.matches;
  };
  fold();
  small.addEventListener("change", fold);
  const foldTools = () => byId("tools").toggleAttribute("open", !small.matches);
  for (const id of ["draw-area", "draw-circle", "fit"]) onClick(id, foldTools);
  map.on("popupopen", foldTools);
}
