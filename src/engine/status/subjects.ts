// The file that a step is about: the one given as the input that its rule names under `about`.

import { dirname, relative, resolve } from 'node:path';
import { PipelineError } from '../../errors.js';
import { renderText } from '../../pipeline/expressions/template.js';
import { lookUp, parentFor, type Step, UNLISTED } from '../step.js';

/** As a path from `root`. A file that an earlier step made stands for what that step is about. */
export function subjectOf(step: Step, root: string): string | undefined {
  const { recipe, inputs } = step.target;
  const about = recipe.kind === 'rule' && step.item !== UNLISTED ? recipe.loaded.rule.about : undefined;
  const part = about === undefined ? undefined : inputs.find(({ name }) => name === about)?.parts[0];
  if (!part) return undefined;
  const parent = part.target && parentFor(step, part.target);
  try {
    const path = renderText(part.path, (lookup) =>
      lookup.scope === 'each' ? lookUp(step.values, lookup) : '',
    );
    if (parent) return subjectOf(parent, root) ?? (step.item || path);
    return relative(root, resolve(root, path));
  } catch (error) {
    // The step is invalid, and says so itself.
    if (error instanceof PipelineError) return step.item;
    throw error;
  }
}

/** For a report: names the subjects that are outside the project from the folder that they share, which may be a user's own. */
export function withoutOutsideFolders(
  subjects: readonly string[],
): (subject: string | undefined) => string | undefined {
  const outside = subjects.filter((subject) => subject.startsWith('../'));
  let shared = dirname(outside[0] ?? '.');
  while (shared !== '.' && !outside.every((subject) => subject.startsWith(`${shared}/`)))
    shared = dirname(shared);
  return (subject) => (subject?.startsWith('../') ? subject.slice(shared.length + 1) : subject);
}
