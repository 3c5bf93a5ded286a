// What becomes of a step's files besides being stored: checkpoints, copies, and how they are verified.

import { flag, listOf } from './declaration.js';
import type { Draft } from './draft.js';
import { isGlob, leavesFolder, tidy } from './glob.js';
import type { Target } from './model.js';

export function compileKeeping({
  fields,
  path,
  templates,
}: Draft): Pick<Target, 'checkpoints' | 'copies' | 'verify'> {
  const { document } = templates;
  const checkpoints = listOf(fields.checkpoint).map((written) => {
    const own = tidy(written);
    if (own === '' || leavesFolder(own) || isGlob(own) || /^in(\/|$)/.test(own))
      document.report(
        document.where([...path, 'checkpoint']),
        `"${written}" cannot be a checkpoint`,
        "Name a file or a folder within the step's, such as ckpt/.",
      );
    return written.endsWith('/') ? `${own}/` : own;
  });
  const copies = Object.entries(fields.copy_to ?? {}).flatMap(([from, destinations]) => {
    const at = [...path, 'copy_to', from];
    const parse = (text: string): Target['copies'][number]['to'] => templates.parse(text, at, ['each']);
    return listOf(destinations).map((to) => ({
      from: parse(from),
      to: parse(to),
      where: document.where(at),
    }));
  });
  const { tolerance, absolute, rerun, ignore } = fields.verify ?? {};
  const tolerant = tolerance !== undefined || absolute !== undefined;
  return {
    checkpoints,
    copies,
    verify: {
      tolerance: tolerant ? { relative: Number(tolerance ?? 0), absolute: Number(absolute ?? 0) } : undefined,
      rerun: flag(rerun) ?? false,
      ignore: listOf(ignore),
    },
  };
}
