// Which dimensions a target has: inherited, kept by `by`, and its own.

import { bytewise } from '../../text/order.js';
import { suggest } from '../../text/suggest.js';
import { listOf } from '../file/declaration.js';
import type { Dimension, Target } from '../model.js';
import type { UnresolvedTarget } from './unresolved-target.js';

/** The dimensions that `by` keeps of those that the gathered targets have. */
export function groupDimensions(unresolved: UnresolvedTarget, gathered: readonly Target[]): Dimension[] {
  const { document } = unresolved.templates;
  const available = [
    ...new Map(gathered.flatMap((target) => target.dimensions).map((each) => [each.name, each])).values(),
  ];
  const withColumns = available.filter((each) => each.kind !== 'repeat' && each.kind !== 'column');
  const rows = available.filter((each) => each.kind === 'rows');

  return listOf(unresolved.fields.by).flatMap((entry, index): Dimension[] => {
    const refuse = (message: string, fix: string): [] => {
      document.report(document.where([...unresolved.path, 'by', index]), message, fix);
      return [];
    };
    if (gathered.length === 0)
      return refuse('`by` groups what is gathered, and nothing is', 'Add `gather`, or remove `by`.');
    const kept = available.find((each) => each.name === entry);
    if (kept) return [kept];
    const dot = entry.indexOf('.');
    const base =
      dot > 0
        ? withColumns.find((each) => each.name === entry.slice(0, dot))
        : rows.length === 1
          ? rows[0]
          : undefined;
    if (base) return [{ name: entry.slice(dot + 1), kind: 'column', base: base.name }];
    const fix =
      rows.length > 1 && dot < 0
        ? `Say whose column it is, as in "${rows[0]?.name}.${entry}".`
        : suggest(
            entry,
            available.map((each) => each.name),
          );
    return refuse(`what is gathered has no dimension "${entry}"`, fix);
  });
}

/** Whether a step of `target` has a value for the dimension, directly or as a column. */
export function determines(target: Pick<Target, 'dimensions'>, dimension: Dimension): boolean {
  return target.dimensions.some((each) => each.name === dimension.name || each.name === dimension.base);
}

/** Joins by name. A group's dimension is dropped where the rows that it came from are there too. */
export function mergeDimensions(all: readonly Dimension[]): Dimension[] {
  const byName = new Map<string, Dimension>();
  for (const dimension of all) if (!byName.has(dimension.name)) byName.set(dimension.name, dimension);
  return [...byName.values()]
    .filter((dimension) => dimension.base === undefined || !byName.has(dimension.base))
    .sort((a, b) => bytewise(a.name, b.name));
}

export function sameDimensions(a: readonly Dimension[], b: readonly Dimension[]): boolean {
  return (
    a === b || (a.length === b.length && a.every((dimension, index) => dimension.name === b[index]?.name))
  );
}

/** Every lookup names something that exists, and every dimension declared here is used. */
export function checkLookups(
  unresolved: UnresolvedTarget,
  target: Target,
  inherited: readonly Dimension[],
): void {
  const { document, lookups } = unresolved.templates;
  const names = {
    vars: [],
    each: [...new Set([...target.dimensions, ...inherited].map((dimension) => dimension.name))],
    in: [...unresolved.inputs.keys(), ...unresolved.gathers.keys()],
    index: [...unresolved.gathers.keys()],
    with: [],
  };
  const nouns = {
    vars: 'variable',
    each: 'dimension',
    in: 'input',
    index: 'gathered input',
    with: 'setting',
  };
  for (const { scope, name, fields, where } of lookups) {
    const known: readonly string[] = names[scope];
    if (scope === 'with' && target.recipe.kind === 'shell' && target.recipe.settings) continue;
    if (!known.includes(name))
      document.report(where, `"${target.name}" has no ${nouns[scope]} "${name}"`, suggest(name, known));
    else if (scope !== 'each' && fields.length > 0)
      document.report(where, `an input has no field "${fields[0]}"`, `Write \${{ ${scope}.${name} }}.`);
  }
  for (const { name, kind, where } of unresolved.own) {
    const used =
      kind === 'repeat' ||
      inherited.some((each) => each.name === name) ||
      lookups.some((each) => each.scope === 'each' && each.name === name);
    if (!used) {
      document.report(
        where,
        `the dimension "${name}" is never used, so every step would be the same`,
        `Use \${{ each.${name} }}, or \`repeat: N\` for several runs.`,
      );
    }
  }
}
