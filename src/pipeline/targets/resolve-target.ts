// Turns a parsed target into a checked one, once all the targets that it names are checked.

import { type Declaration, flag } from '../file/declaration.js';
import type { Condition, Dimension, Gather, Input, OwnDimension, Reference, Target } from '../model.js';
import type { RuleFinder } from '../rule-files.js';
import type { CopyDependencies } from './copy-dependencies.js';
import { checkLookups, determines, groupDimensions, mergeDimensions, sameDimensions } from './dimensions.js';
import { compileExecutionOptions } from './execution-options.js';
import { compileOutputOptions } from './output-options.js';
import { promptInputs } from './prompts.js';
import { compileRecipe } from './recipe.js';
import { link, type UnresolvedReference } from './references.js';
import { compileResources } from './resources.js';
import type { UnresolvedCondition, UnresolvedDimension, UnresolvedTarget } from './unresolved-target.js';

type Linker = (written: UnresolvedReference) => Reference;

export async function resolveTarget(
  unresolved: UnresolvedTarget,
  declaration: Declaration,
  targets: ReadonlyMap<string, Target>,
  rules: RuleFinder,
  links: CopyDependencies | undefined,
): Promise<Target | undefined> {
  const { fields, templates } = unresolved;
  const targetOf = (written: UnresolvedReference): Target | undefined =>
    targets.get(written.targetName ?? '');
  const linked: Linker = (written) => link(written, targetOf(written), templates);
  const compiled = await compileRecipe(unresolved, rules, declaration);
  if (!compiled || unresolved.needs.some((written) => !targetOf(written))) return undefined;

  const gathered = [...unresolved.gathers.values()];
  const parents = [
    ...new Set(
      unresolved.needs
        .filter((written) => !gathered.includes(written))
        .flatMap((written) => targetOf(written) ?? []),
    ),
  ];
  const sources = gathered.flatMap((written) => targetOf(written) ?? []);
  const by = groupDimensions(unresolved, sources);
  const gathers = [...unresolved.gathers].flatMap(([name, written]): Gather[] => {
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

  const own = unresolved.own.map((dimension) => ownDimension(dimension, linked));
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
    name: unresolved.name,
    description: fields.description ?? compiled.description,
    where: templates.document.where(unresolved.path, 'key'),
    // Sharing the array lets the engine see at a glance that two targets have the same items.
    dimensions: parents.find((parent) => sameDimensions(parent.dimensions, merged))?.dimensions ?? merged,
    own,
    parents,
    after,
    ownCopies: links?.ownCopies ?? [],
    needs,
    depth: Math.max(-1, ...needs.map((each) => each.depth)) + 1,
    inputs: [...unresolved.inputs, ...promptInputs(unresolved, compiled.recipe, rules)].map(
      ([name, written]) => ({
        ...input(name, written, linked, compiled.inputs?.[name]?.namesOnly ?? false),
        ...unresolved.inputOptions.get(name),
      }),
    ),
    versioned: unresolved.versioned,
    gathers,
    partial: flag(fields.partial) ?? false,
    conditions: unresolved.conditions.map((each) => condition(each, linked)),
    recipe: compiled.recipe,
    out: compiled.out,
    ...compileResources(unresolved, declaration),
    ...compileOutputOptions(unresolved, compiled.recipe),
    ...(await compileExecutionOptions(unresolved, declaration, targets, compiled.recipe)),
  };
  checkLookups(unresolved, target, inherited);
  return target;
}

function ownDimension(unresolved: UnresolvedDimension, linked: Linker): OwnDimension {
  const { name, where } = unresolved;
  if (!('from' in unresolved))
    return { kind: 'values', dimension: { name, kind: unresolved.kind }, where, values: unresolved.values };
  const from = linked(unresolved.from);
  if (unresolved.kind === 'rows')
    return { kind: 'rows', dimension: { name, kind: 'rows' }, where, from, id: unresolved.id };
  const dimension: Dimension = { name, kind: from.target ? 'files' : 'glob' };
  return { kind: 'files', dimension, where, from, without: unresolved.without };
}

function input(
  name: string,
  written: readonly UnresolvedReference[],
  linked: Linker,
  namesOnly: boolean,
): Input {
  return {
    name,
    parts: written.filter((each) => !each.negated).map(linked),
    without: written.filter((each) => each.negated).map((each) => each.path),
    list: written.filter((each) => !each.negated).length !== 1,
    namesOnly,
  };
}

function condition({ wanted, from, isFile, field }: UnresolvedCondition, linked: Linker): Condition {
  return { wanted, where: from.where, test: isFile ? { file: linked(from), field } : { value: from.path } };
}
