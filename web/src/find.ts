// The search for a zone.

import { button, byId, fill, make } from "./dom";
import { toLatLng } from "./map";
import { showPlace } from "./popup";
import { coalesced } from "./requests";
import { view } from "./state";
import { whole } from "./words";
import type { Details } from "./worker";
import { atlas, fitZones, loadZones, zoneFiles } from "./zones";

const [field, list] = [byId("find"), byId("found")];

async function choose(zone: Details): Promise<void> {
  field.value = "";
  fill(list);
  await fitZones({ start: zone.index, end: zone.index + 1 });
  await showPlace(toLatLng(zone.at), { zones: [zone], total: 1 });
}

function entry(zone: Details): HTMLElement {
  const words = make("span", "", zone.name || zone.id, make("small", "", zone.id));
  const choice = button(words, () => choose(zone));
  return make("li", "", choice);
}

const search = coalesced(async () => {
  const text = field.value.trim();
  if (!text) return void fill(list);
  await loadZones();
  const { zones, total } = await atlas.find(text);
  const cut = `The first ${zones.length} of ${whole(total)}. Type more to narrow them down.`;
  const remark = total ? total > zones.length && cut : "No such zone";
  fill(list, remark && make("li", "note", remark), ...zones.map(entry));
});

export function startFind(): void {
  field.addEventListener("input", search);
  field.addEventListener("keydown", async ({ key }) => {
    if (key === "Enter") await search().then(() => list.querySelector("button")?.click());
    if (key === "ArrowDown") list.querySelector("button")?.focus();
  });
  view(search, () => [zoneFiles()]);
}
