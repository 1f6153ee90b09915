// The fields of the flight's settings. Each `data-setting` is the key that the server takes.

import { all, button, byId, fill, make, numberIn } from "./dom";
import { changed, lift, on, openFile, state } from "./state";

const fields = all("[data-setting]");
const wind = [byId("wind-from"), byId("wind-speed")];

function read(field: HTMLInputElement): unknown {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "number") return numberIn(field);
  return field.value ? `${field.value}Z` : undefined;
}

function write(field: HTMLInputElement, value: unknown): void {
  if (field.type === "checkbox") field.checked = Boolean(value);
  else field.value = String(value ?? "").replace(/(:\d\d)(:00)?Z$/, "$1");
}

function writeAll(): void {
  for (const field of fields) write(field, state.settings[field.dataset.setting!]);
  wind.forEach((field, at) => write(field, (state.settings.wind as number[] | null)?.[at]));
}

function showLifted(): void {
  const chips = (list: "allow" | "caution", word: string) =>
    state.settings[list].map((zone) => {
      const cross = button("×", () => lift(zone), "quiet", `Keep out of ${zone} again`);
      return make("li", "", make("span", "", `${word}: ${zone}`), cross);
    });
  fill(byId("lifted"), ...chips("allow", "Allowed"), ...chips("caution", "Caution"));
  byId("now").textContent = state.settings.depart ? "Any time" : "Now";
}

function set(key: string, value: unknown): void {
  state.settings[key] = value;
  changed("settings");
}

export function startFields(): void {
  writeAll();
  for (const field of fields) {
    field.addEventListener("input", () => set(field.dataset.setting!, read(field)));
  }
  for (const field of wind) {
    field.addEventListener("input", () => {
      const [from = 0, speed] = wind.map(numberIn);
      set("wind", speed ? [from, speed] : undefined);
    });
  }
  byId("now").addEventListener("click", () => {
    const now = `${new Date().toISOString().slice(0, 16)}Z`;
    set("depart", state.settings.depart ? undefined : now);
    writeAll();
  });
  on(["settings"], showLifted);
  on(["files"], () => (all('[data-setting="ground"]')[0].disabled = Boolean(openFile("terrain"))));
}
