// The edits to a project's modules, which all of its entries share.

import { relative } from 'node:path';
import { diffArrays } from 'diff';
import type { ModuleEdit } from '../../repair/index.js';

/** By absolute path. */
export type Modules = ReadonlyMap<string, ModuleEdit>;

/** Lines `start` up to `end` of a text become `lines`. */
interface Change {
  readonly start: number;
  readonly end: number;
  readonly lines: readonly string[];
}

export function modulesAmong(modules: Modules, paths: ReadonlySet<string>): Modules {
  return new Map([...modules].filter(([path]) => paths.has(path)));
}

export function areSame(a: Modules, b: Modules): boolean {
  return a.size === b.size && [...a].every(([path, { text }]) => b.get(path)?.text === text);
}

/** The setting `modules` for a step whose folder stands for `root`. */
export function modulesSetting(modules: Modules, root: string): string | undefined {
  const entries = [...modules.keys()].sort().map((path) => [relative(root, path), modules.get(path)]);
  return entries.length > 0 ? JSON.stringify(Object.fromEntries(entries)) : undefined;
}

/**
 * Adds to `shared` what one entry changed, from `started` to `ended`. Another entry may have changed the same
 * lines in another way meanwhile. Then nothing is added, and the entry has to start again from `shared`.
 */
export function withEdits(
  shared: Modules,
  started: Modules,
  ended: Modules,
  savedText: (path: string) => string,
): Modules {
  const merged = new Map(shared);
  for (const [path, edit] of ended) {
    const base = started.get(path)?.text ?? savedText(path);
    const current = shared.get(path);
    const text = mergeTexts(base, current?.text ?? base, edit.text);
    if (text === undefined) return shared;
    if (text === savedText(path)) merged.delete(path);
    else if (text !== current?.text)
      merged.set(path, {
        text,
        reasons: distinct([...(current?.reasons ?? []), ...edit.reasons]),
        losses: distinct([...(current?.losses ?? []), ...(edit.losses ?? [])]),
      });
  }
  return merged;
}

/** Undefined if the two conflict. */
function mergeTexts(base: string, ours: string, theirs: string): string | undefined {
  if (base === theirs || ours === theirs) return ours;
  if (base === ours) return theirs;
  const lines = base.split('\n');
  const changes = [ours, theirs].flatMap((text) => changesTo(lines, text.split('\n')));
  const merged: (readonly string[])[] = [];
  let last: Change | undefined;
  for (const change of distinct(changes).sort((a, b) => a.start - b.start)) {
    if (last && (change.start < last.end || change.start === last.start)) return undefined;
    merged.push(lines.slice(last?.end ?? 0, change.start), change.lines);
    last = change;
  }
  return [...merged, lines.slice(last?.end ?? 0)].flat().join('\n');
}

function distinct<Value>(values: readonly Value[]): Value[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

function changesTo(base: string[], edited: string[]): Change[] {
  const changes: Change[] = [];
  let at = 0;
  for (const { value, added, removed } of diffArrays(base, edited)) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      const open = changes.at(-1)?.end === at ? changes.pop() : undefined;
      changes.push({
        start: open?.start ?? at,
        end,
        lines: [...(open?.lines ?? []), ...(added ? value : [])],
      });
    }
    at = end;
  }
  return changes;
}
