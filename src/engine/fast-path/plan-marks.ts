// What a snapshot keeps of the plan, so that after an edit to the pipeline, or to what lists the items, it can be
// told which steps are planned as they were.

import type { Target } from '../../pipeline/model.js';
import { digestOf } from '../../store/digest.js';
import { pipelineName } from '../../store/project.js';
import type { Build } from '../build-state.js';
import type { Step } from '../step.js';

/** A digest of all that the pipeline says of a target, with `vars` and defaults filled in. */
export function definitionMark(target: Target, { pipeline, sources, project }: Build): string {
  const { recipe } = target;
  const rule = recipe.kind === 'rule' ? recipe.loaded.rule : undefined;
  // A rule in YAML and a runner keep some of what they were given inside functions, so any edit may change them.
  const isHidden = recipe.kind === 'shell' && !!(recipe.settings ?? recipe.runner);
  const file = isHidden ? sources.look(pipelineName(project)).digest : undefined;
  const others = new Set<unknown>(pipeline.targets.values());
  const text = JSON.stringify([file, { ...target, description: undefined }], (_name, value) => {
    if (others.has(value)) return value.name;
    if (value instanceof Map || value instanceof Set) return [...value];
    if (typeof value === 'number' || value instanceof RegExp) return [String(value)];
    return value === rule ? undefined : value;
  });
  return digestOf(text);
}

/** Stands for the values of a step's items. Empty if it has just those of a parent. */
export function valuesMark({ values, parents }: Step): string {
  for (const parent of parents) if (parent.values === values) return '';
  let mark = '';
  for (const name in values) {
    const { value, columns, file } = values[name] ?? {};
    mark += file ? JSON.stringify(value) : digestOf(JSON.stringify([value, columns]));
  }
  return mark;
}
