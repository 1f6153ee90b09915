// Elements and words. Text only ever enters the page as text nodes, never as markup.

export type Child = Node | string | false | null | undefined;

export function byId<T extends HTMLElement = HTMLInputElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function all<T extends HTMLElement = HTMLInputElement>(selector: string): T[] {
  return [...document.querySelectorAll<T>(selector)];
}

export function fill<T extends Element>(parent: T, ...children: Child[]): T {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  return parent;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  return fill(Object.assign(document.createElement(tag), className && { className }), ...children);
}

export function button(text: Child, action: () => unknown, className = "", label?: string) {
  const element = make("button", className, text);
  element.addEventListener("click", action);
  if (label) element.ariaLabel = element.title = label;
  return element;
}

/** Adds an option to `select` for each of `names`. */
export function addOptions(select: HTMLSelectElement, names: string[]): void {
  select.append(...names.map((name) => new Option(name)));
}

/** The number in a field, or nothing if it is empty. */
export function numberIn(input: HTMLInputElement): number | undefined {
  return input.value === "" ? undefined : input.valueAsNumber;
}

export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

export function count(value: number, noun: string): string {
  return `${whole(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function metres(value: number): string {
  if (value < 100) return `${value.toFixed(1)} m`;
  return value < 10_000 ? `${whole(value)} m` : `${(value / 1000).toFixed(value < 1e5 ? 2 : 1)} km`;
}

export function duration(seconds: number): string {
  const total = Math.round(seconds);
  if (total < 60) return `${total} s`;
  if (total < 600) return `${Math.floor(total / 60)} min ${total % 60} s`;
  const minutes = Math.round(total / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** `text` with a capital, unless it begins with something like a file's name. */
export function sentence(text: string): string {
  return text.replace(/^[a-z](?=[a-z]*([ ,;]|$))/, (first) => first.toUpperCase());
}
