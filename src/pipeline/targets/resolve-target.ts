// A draft becomes a target, once every target that it names has.

import { type Declaration, flag } from '../file/declaration.js';
import type { Condition, Dimension, Gather, Input, OwnDimension, Reference, Target } from '../model.js';
import type { RuleFinder } from '../rule-files.js';
import type { DraftLinks } from './copy-dependencies.js';
import { checkLookups, determines, groupDimensions, mergeDimensions, sameDimensions } from './dimensions.js';
import { compileSurroundings } from './execution-options.js';
import { compileKeeping } from './output-options.js';
import { compileRecipe } from './recipe.js';
import { link, type Written } from './references.js';
import { compileResources } from './resources.js';
import type { Draft, DraftCondition, DraftDimension } from './unresolved-target.js';

type Linker = (written: Written) => Reference;

export async function compileTarget(
  draft: Draft,
  declaration: Declaration,
  targets: ReadonlyMap<string, Target>,
  rules: RuleFinder,
  links: DraftLinks | undefined,
): Promise<Target | undefined> {
  const { fields, templates } = draft;
  const targetOf = (written: Written): Target | undefined => targets.get(written.targetName ?? '');
  const linked: Linker = (written) => link(written, targetOf(written), templates);
  const compiled = await compileRecipe(draft, rules);
  if (!compiled || draft.needs.some((written) => !targetOf(written))) return undefined;

  const gathered = [...draft.gathers.values()];
  const parents = [
    ...new Set(
      draft.needs
        .filter((written) => !gathered.includes(written))
        .flatMap((written) => targetOf(written) ?? []),
    ),
  ];
  const sources = gathered.flatMap((written) => targetOf(written) ?? []);
  const by = groupDimensions(draft, sources);
  const gathers = [...draft.gathers].flatMap(([name, written]): Gather[] => {
    const target = targetOf(written);
    return target
      ? [
          {
            name,
            from: { ...linked(written), target },
            by: mergeDimensions(by.filter((each) => determines(target, each))),
          },
        ]
      : [];
  });

  const own = draft.own.map((dimension) => ownDimension(dimension, linked));
  const inherited = [...parents.flatMap((parent) => parent.dimensions), ...by];
  const merged = mergeDimensions([...inherited, ...own.map((each) => each.dimension)]);
  const after = [...(links?.writers ?? [])].flatMap(([name, { by, reads }]) => {
    const writer = targets.get(name);
    const isShared = (each: Dimension): boolean =>
      by.includes(each.name) && each.base === undefined && merged.some((own) => own.name === each.name);
    return writer ? { target: writer, by: writer.dimensions.filter(isShared), reads } : [];
  });
  const needs = [...new Set([...parents, ...sources, ...after.map((link) => link.target)])];
  const target: Target = {
    name: draft.name,
    description: fields.description ?? compiled.description,
    where: templates.document.where(draft.path, 'key'),
    // Sharing the array lets the engine see at a glance that two targets have the same items.
    dimensions: parents.find((parent) => sameDimensions(parent.dimensions, merged))?.dimensions ?? merged,
    own,
    parents,
    after,
    ownCopies: links?.ownCopies ?? [],
    needs,
    depth: Math.max(-1, ...needs.map((each) => each.depth)) + 1,
    inputs: [...draft.inputs].map(([name, written]) =>
      input(name, written, linked, compiled.inputs?.[name]?.namesOnly ?? false),
    ),
    versioned: draft.versioned,
    gathers,
    partial: flag(fields.partial) ?? false,
    conditions: draft.conditions.map((each) => condition(each, linked)),
    recipe: compiled.recipe,
    out: compiled.out,
    ...compileResources(draft, declaration),
    ...compileKeeping(draft),
    ...(await compileSurroundings(draft, declaration, targets, compiled.recipe)),
  };
  checkLookups(draft, target, inherited);
  return target;
}

function ownDimension(draft: DraftDimension, linked: Linker): OwnDimension {
  const { name, where } = draft;
  if (!('from' in draft))
    return { kind: 'values', dimension: { name, kind: draft.kind }, where, values: draft.values };
  const from = linked(draft.from);
  if (draft.kind === 'rows')
    return { kind: 'rows', dimension: { name, kind: 'rows' }, where, from, id: draft.id };
  const dimension: Dimension = { name, kind: from.target ? 'files' : 'glob' };
  return { kind: 'files', dimension, where, from, without: draft.without };
}

function input(name: string, written: readonly Written[], linked: Linker, namesOnly: boolean): Input {
  return {
    name,
    parts: written.filter((each) => !each.negated).map(linked),
    without: written.filter((each) => each.negated).map((each) => each.path),
    list: written.filter((each) => !each.negated).length !== 1,
    namesOnly,
  };
}

function condition({ wanted, from, isFile, field }: DraftCondition, linked: Linker): Condition {
  return { wanted, where: from.where, test: isFile ? { file: linked(from), field } : { value: from.path } };
}
