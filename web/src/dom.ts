// Elements. Text only ever enters the page as text nodes, never as markup.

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

export function onClick(id: string, action: () => unknown): void {
  byId(id).addEventListener("click", () => action());
}

/** Adds an option to the list `id` for each of `names`. */
export function addOptions(id: string, names: string[]): void {
  byId<HTMLSelectElement>(id).append(...names.map((name) => new Option(name)));
}

export function isShown(element: Element): boolean {
  return element.isConnected && !element.closest("[hidden]");
}

/**
 * Runs `change`. If that takes away the focused control, the focus goes to the new one of the same
 * name, or else to the nearest part of the page that held it.
 */
export function keepingFocus(change: () => void): void {
  const focused = document.activeElement;
  const holders: HTMLElement[] = [];
  for (let it = focused?.parentElement; it; it = it.parentElement) {
    if (it.hasAttribute("tabindex")) holders.push(it);
  }
  change();
  if (!focused || isShown(focused)) return;
  const name = (control: Element) => control.ariaLabel ?? control.textContent;
  const holder = holders.find(isShown);
  const controls = [...(holder?.querySelectorAll<HTMLElement>("button, input") ?? [])];
  const successor = controls.find((it) => isShown(it) && name(it) === name(focused));
  (successor ?? holder)?.focus({ preventScroll: true });
}
