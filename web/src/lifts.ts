// The zones that the user has allowed, or made caution zones. Each is one zone of one file's bytes.

import type { FilesReply } from "./api";
import { state, update } from "./state";

export const LIFTS = ["allow", "caution"] as const;

/** Puts `selector` among the allowed zones, the caution zones, or neither. */
export function lift(selector: string, list?: (typeof LIFTS)[number]): void {
  const { settings } = state.job;
  update(() => {
    for (const name of LIFTS) {
      const others = settings[name].filter((word) => word !== selector);
      settings[name] = name === list ? [...others, selector] : others;
    }
  });
}

export function isLifted(selector: string): boolean {
  return LIFTS.some((list) => state.job.settings[list].includes(selector));
}

/**
 * Keeps out again of the zones whose file differs in `next`, or has been closed, and names those
 * files. One that a restart of the server has taken away may yet come back as it was.
 */
export function withdrawLifts(next: FilesReply, isRestart: boolean): string[] {
  const { settings } = state.job;
  const isFrom = (name: string, selector: string) => selector.startsWith(`${name}#`);
  const isUsed = (name: string) =>
    LIFTS.some((list) => settings[list].some((it) => isFrom(name, it)));
  const named = ({ files }: FilesReply, name: string) => files.find((it) => it.name === name);
  const open = state.workspace.files.map(({ name, sha256 }) => [name, sha256] as const);
  const sources = [...new Map([...state.liftedFrom, ...open])].filter(([name]) => isUsed(name));
  const hasChanged = ([name, sha256]: (typeof sources)[number]) => {
    const file = named(next, name);
    return file ? file.sha256 !== sha256 : !isRestart && named(state.workspace, name);
  };
  const changed = sources.filter(hasChanged).map(([name]) => name);
  state.liftedFrom = sources;
  for (const list of LIFTS) {
    settings[list] = settings[list].filter((it) => !changed.some((name) => isFrom(name, it)));
  }
  return changed;
}
