// Figures, times and names as people read them.

export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

export function count(value: number, noun: string): string {
  return `${whole(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function metres(value: number): string {
  if (value < 100) return `${value.toFixed(1)} m`;
  return value < 10_000 ? `${whole(value)} m` : `${(value / 1000).toFixed(value < 1e5 ? 2 : 1)} km`;
}

export function area(squareMetres: number): string {
  if (squareMetres < 1e4) return `${whole(squareMetres)} m²`;
  const [unit, size] = squareMetres < 1e7 ? ["ha", 1e4] : ["km²", 1e6];
  return `${(squareMetres / size).toFixed(1)} ${unit}`;
}

export function percent(share: number): string {
  return `${whole(Math.floor(100 * share))}%`;
}

export function duration(seconds: number): string {
  const total = Math.round(seconds);
  if (total < 60) return `${total} s`;
  if (total < 600) return `${Math.floor(total / 60)} min ${total % 60} s`;
  const minutes = Math.round(total / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A time in UTC, as the departure is typed. */
export function clock(time: string | number): string {
  return new Date(time).toISOString().slice(0, 19).replace("T", " ").replace(/:00$/, "");
}

/** `text` with a capital, unless it begins with something like a file's name. */
export function sentence(text: string): string {
  return text.replace(/^[a-z](?=[a-z]*([ ,;]|$))/, (first) => first.toUpperCase());
}

/** The first `most` of `items`, and how many more there are. */
export function listed(items: string[], most = 5): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + more;
}

export function baseName(path: string): string {
  return path.replace(/.*[\\/]/, "");
}

/**
 * `text` with zones called by their `names`. An identifier may be a bare number, so it is replaced
 * only after the words with which the library brings in a zone.
 */
export function byName(text: string, names: Record<string, string> = {}): string {
  const ids = Object.keys(names).filter((id) => id && text.includes(id));
  if (!ids.length) return text;
  const literal = (id: string) => id.replace(/[^\w\s]/g, "\\$&");
  const anyId = ids.toSorted((a, b) => b.length - a.length).map(literal);
  const id = `(?:${anyId.join("|")})(?![\\w-]|\\.\\d| more)`;
  const leads = "zone|closed by|allow|round|past|clear of|which|too near|meets";
  const mention = new RegExp(`(?<=\\b(?:${leads}) )${id}(?:, ${id})*`, "g");
  let named = text.replace(mention, (run) => run.replace(new RegExp(id, "g"), (it) => names[it]));
  for (const name of ids.map((it) => names[it])) {
    named = named.replaceAll(`${name} (${name}: `, () => `${name} (`);
  }
  return named;
}

/** The text of `markup`, a line for each block. The parser runs no script and fetches nothing. */
export function withoutMarkup(markup: string): string {
  const { body } = new DOMParser().parseFromString(markup, "text/html");
  for (const code of body.querySelectorAll("script, style")) code.remove();
  for (const cell of body.querySelectorAll("td, th")) cell.after(" ");
  for (const block of body.querySelectorAll("br, p, div, tr, li, h1, h2, h3")) block.after("\n");
  return body.textContent.replace(/\s*\n\s*/g, "\n").trim();
}
