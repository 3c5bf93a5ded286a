// A run within a step, and what the notebook came with, in the forms that the comparison takes.

import type { RuleContext } from '../../../src/index.js';
import type { ComparedFile, RunResults, Saved } from '../../compare/index.js';
import type { Notebook } from '../reading/document.js';
import { projectPathOf } from '../reading/referenced-files.js';
import type { Execution, RunSettings } from './runner.js';

export function resultsOfRun(
  { fs }: RuleContext<unknown>,
  { notebook, run, written, outside }: Execution,
): RunResults {
  const fileAt = (path: string): ComparedFile | undefined => {
    const stats = fs.stat(path);
    return stats?.kind === 'file'
      ? { size: stats.size, bytes: async () => fs.read(path), chunks: () => fs.readStream(path) }
      : undefined;
  };
  return {
    cells: notebook.cells,
    errors: run.errors,
    failedCommands: run.failed_commands,
    files: new Map(run.files.map((path) => [path, fileAt(`${written}/${path}`)])),
    outside,
  };
}

export function savedWith(step: RuleContext<RunSettings>, { cells }: Notebook): Saved {
  const onKaggle = step.settings.layout === 'kaggle';
  return {
    cells,
    files: new Map(step.files('files').map((file) => [onKaggle ? file.name : projectPathOf(file), file])),
  };
}
