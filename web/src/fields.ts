// Joins each field to the job. `data-field` is its path there, and `data-as` its notation.

import type { Place } from "./api";
import { all, byId, isShown } from "./dom";
import { map, toLatLng } from "./map";
import { type Notation, NOTATIONS } from "./notations";
import { set, state, update, valueAt, view } from "./state";

/** The value that each field's text stands for. While that holds, the text stays as it was typed. */
const shown = new WeakMap<HTMLElement, string>();

function notationOf(field: HTMLElement): Notation {
  const usual = field instanceof HTMLSelectElement ? "word" : "number";
  return NOTATIONS[(field.dataset.as ?? usual) as keyof typeof NOTATIONS];
}

export function fieldAt(path: string): HTMLInputElement | undefined {
  return all("[data-field]").find((field) => field.dataset.field === path);
}

/** The name of `field` as the page shows it, without its unit. */
export function nameOf(field: HTMLInputElement): string {
  return field.ariaLabel ?? field.labels![0].firstChild!.textContent!.trim();
}

export function goTo(path: string): void {
  const field = fieldAt(path);
  field?.closest("details")?.setAttribute("open", "");
  field?.focus();
}

function read(field: HTMLInputElement, isEntered: boolean): void {
  const path = field.dataset.field!;
  if (field.type === "checkbox") return set(path, field.checked);
  const [text, notation] = [field.value.trim(), notationOf(field)];
  const value = text ? notation.read(text) : undefined;
  const holdBack = (remedy: string) => {
    shown.delete(field);
    update(() => state.unread.set(path, { text: field.value, remedy }));
  };
  if (value === undefined && (text || field.required)) return holdBack(notation.remedy);
  if (notation.waitsForEnter && !isEntered) return holdBack("press Enter to use this position");
  if (notation === NOTATIONS.place) return setPlace(path, value as Place | undefined);
  // An empty list is a choice of its own, which the server must not fill in.
  const chosen = field instanceof HTMLSelectElement ? (value ?? null) : value;
  shown.set(field, JSON.stringify(chosen ?? null));
  set(path, chosen);
}

/** A stop keeps its name and its duties where it goes. */
function setPlace(path: string, place?: Place): void {
  set(path, place ? { ...(valueAt(path) as Place | null), ...place } : null);
  if (place) map.panInside(toLatLng(place), { padding: [60, 60], animate: false });
}

function write(field: HTMLInputElement): void {
  const path = field.dataset.field!;
  // Text that can no longer be seen must not hold up the result.
  if (state.unread.has(path) && !isShown(field)) state.unread.delete(path);
  const [value, unread] = [valueAt(path) ?? null, state.unread.get(path)];
  const invalid = unread && !notationOf(field).read(unread.text.trim()) ? "true" : null;
  if (field.ariaInvalid !== invalid) field.ariaInvalid = invalid;
  if (unread || shown.get(field) === JSON.stringify(value)) return;
  shown.set(field, JSON.stringify(value));
  if (field.type === "checkbox") field.checked = Boolean(value);
  else field.value = value === null ? "" : notationOf(field).write(value as never);
}

export function startFields(): void {
  const listen = (type: string, isMeant: (event: Event) => boolean) =>
    addEventListener(type, (event) => {
      const field = event.target as HTMLInputElement;
      if (field.dataset?.field && isMeant(event)) read(field, type !== "input");
    });
  const isUnread = ({ target }: Event) => state.unread.has((target as HTMLElement).dataset.field!);
  listen("input", () => true);
  listen("focusout", isUnread);
  listen("keydown", (event) => (event as KeyboardEvent).key === "Enter" && isUnread(event));
  for (const field of all("input[data-field]:not([type])")) field.autocomplete = "off";
  view(() => all("[data-field]").forEach(write));

  const now = byId("now");
  view(
    () => (now.textContent = state.job.settings.depart ? "Any time" : "Now"),
    () => [state.job.settings.depart],
  );
  now.addEventListener("click", () => {
    const minute = `${new Date().toISOString().slice(0, 16)}:00Z`;
    set("settings.depart", state.job.settings.depart ? null : minute);
  });
}
