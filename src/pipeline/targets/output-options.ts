// What becomes of a step's files besides being stored: checkpoints, copies, and how they are verified.

import { flag, listOf } from '../file/declaration.js';
import { isGlob, leavesFolder, normalisePath } from '../glob.js';
import type { Recipe, Target } from '../model.js';
import type { UnresolvedTarget } from './unresolved-target.js';

export function compileOutputOptions(
  { fields, path, copies, templates }: UnresolvedTarget,
  recipe: Recipe,
): Pick<Target, 'checkpoints' | 'checkpointFolders' | 'copies' | 'verify'> {
  const { document } = templates;
  const named = listOf(fields.checkpoint).map((written) => {
    const own = normalisePath(written);
    if (own === '' || leavesFolder(own) || isGlob(own) || /^in(\/|$)/.test(own))
      document.report(
        document.where([...path, 'checkpoint']),
        `"${written}" cannot be a checkpoint`,
        "Name a file or a folder within the step's, such as ckpt/.",
      );
    return written.endsWith('/') ? `${own}/` : own;
  });
  // One that lies in another is kept with it.
  const folderOf = (own: string): string => own.replace(/\/?$/, '/');
  const checkpoints = named.filter((own, at) =>
    named.every((other, place) =>
      folderOf(own) === folderOf(other) ? at <= place : !own.startsWith(folderOf(other)),
    ),
  );
  const checkpointFolders = named.filter((own) => own.endsWith('/'));
  const { tolerance, absolute, rerun, ignore } = fields.verify ?? {};
  const tolerant = tolerance !== undefined || absolute !== undefined;
  return {
    checkpoints,
    checkpointFolders,
    copies,
    verify: {
      tolerance: tolerant ? { relative: Number(tolerance ?? 0), absolute: Number(absolute ?? 0) } : undefined,
      rerun: flag(rerun) ?? false,
      ignore: listOf(ignore),
      timings: (recipe.kind === 'rule' ? recipe.loaded.rule.timings : recipe.runner?.runner.renderings) ?? [],
    },
  };
}
