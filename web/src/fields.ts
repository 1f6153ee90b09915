// The fields of the flight's settings. Each `data-setting` is the key that the server takes.

import { all, button, byId, fill, make, numberIn } from "./dom";
import { changed, lift, on, openFile, type Settings, state } from "./state";

const fields = all("[data-setting]");
const ground = byId("ground");
const wind = [byId("wind-from"), byId("wind-speed")];

function keyOf(field: HTMLElement): keyof Settings {
  return field.dataset.setting as keyof Settings;
}

function read(field: HTMLInputElement): unknown {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "number") return numberIn(field);
  if (!field.value) return undefined;
  return field.type === "datetime-local" ? `${field.value}Z` : field.value;
}

function write(field: HTMLInputElement, value: unknown): void {
  if (field.type === "checkbox") field.checked = Boolean(value);
  else field.value = String(value ?? "").replace(/(:\d\d)(:00)?Z$/, "$1");
}

function writeAll(): void {
  for (const field of fields) write(field, state.settings[keyOf(field)]);
  wind.forEach((field, at) => write(field, state.settings.wind?.[at]));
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

/** Terrain takes the place of a level. With neither, the field says what it is needed for. */
function showGround(): void {
  ground.disabled = Boolean(openFile("terrain"));
  ground.placeholder = ground.disabled ? "terrain" : "unknown";
  byId("no-ground").hidden = ground.disabled || ground.value !== "";
}

function set(key: keyof Settings, value: unknown): void {
  Object.assign(state.settings, { [key]: value });
  changed("settings");
}

export function startFields(): void {
  writeAll();
  for (const field of fields) {
    field.addEventListener("input", () => set(keyOf(field), read(field)));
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
  on(["files", "settings"], showGround);
}
