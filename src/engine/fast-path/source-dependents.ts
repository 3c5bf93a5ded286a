// Which steps have each source as an input, so that after an edit only those steps need new keys.

import type { Target } from '../../pipeline/model.js';
import type { StepInput } from '../keys/inputs.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { idOf, parseId } from '../step.js';

/** Past this many steps for a file, or files for an input, whole targets are named in their place. */
const FEW = 8;

export class SourceDependents {
  /** Each is the id of a step, or the name of a target for all of its steps. */
  private readonly byPath = new Map<string, string[]>();
  private readonly noted = new WeakMap<StepInput, Set<Target>>();

  note({ step, inputs }: PreparedStep): void {
    for (const name in inputs) {
      const given = inputs[name];
      if (!given || given.members || given.namesOnly) continue;
      const many = given.files.length > FEW;
      if (many) {
        const targets = this.noted.get(given) ?? new Set();
        if (targets.has(step.target)) continue;
        this.noted.set(given, targets.add(step.target));
      }
      for (const { origin } of given.files)
        if (typeof origin === 'string') this.add(origin, many ? step.target.name : idOf(step));
    }
  }

  /** All that reads a source, together with those in `others`. Both are separated by tabs. */
  of(path: string, others: string): string {
    if (others === '') return this.byPath.get(path)?.join('\t') ?? '';
    if (!this.byPath.has(path) && !others.includes('\t')) return others;
    for (const reader of others.split('\t')) this.add(path, reader);
    return this.byPath.get(path)?.join('\t') ?? '';
  }

  private add(path: string, reader: string): void {
    const readers = this.byPath.get(path);
    if (!readers) this.byPath.set(path, [reader]);
    else if (!readers.includes(reader) && !readers.includes(parseId(reader).target)) {
      readers.push(reader);
      if (readers.length > FEW) this.byPath.set(path, [...new Set(readers.map((id) => parseId(id).target))]);
    }
  }
}
