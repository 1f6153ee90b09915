// Fetching terrain, and what it means where it has no tile or lies below the sea.

import { all, button, byId, type Child, fill } from "./dom";
import { failed, posting } from "./requests";
import { notify, openFile, state, view } from "./state";
import { change } from "./workspace";

async function setTerrain(body: object): Promise<void> {
  const answer = await change("terrain", posting(body));
  if (failed(answer)) notify("error", answer.error);
}

export function fetchButton(): HTMLButtonElement {
  return button("Fetch terrain", () => setTerrain({ fetch: true }));
}

/** Opens fetched terrain anew, so that the server forgets which tiles it could not get. */
export function retryButton(): Child {
  return openFile("terrain")?.name === "auto" && button("Try again", () => setTerrain({}));
}

export function whatIsFetched(): string {
  const host = /\/\/(?:[^/]*@)?([^/]*)/.exec(state.workspace.terrain_url)?.[1];
  return `“Fetch terrain” asks ${host} for the 1° Copernicus tiles under each flight, and keeps them.`;
}

export function startGround(): void {
  fill(byId("fetching"), fetchButton());
  const ticks = all("[data-sea]");
  const show = () => {
    byId("fetched").textContent = whatIsFetched();
    for (const tick of ticks) tick.checked = state.workspace.sea[tick.dataset.sea!];
  };
  view(show, () => [state.workspace]);
  for (const tick of ticks) {
    tick.addEventListener("change", async () => {
      await setTerrain({ sea: { ...state.workspace.sea, [tick.dataset.sea!]: tick.checked } });
      show();
    });
  }
}
