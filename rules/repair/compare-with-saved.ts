// Compares a version of the notebook under repair with the outputs that it was saved with.

import { type Compared, compareOutputs, findSideEffects, type RunAgain } from '../compare/index.js';
import { codeOf, isCode, notCompared, openNotebook, type Unchecked } from '../notebook/index.js';
import { type RepairSession, type Version, withCode } from './repair-session.js';

export async function compareWithSaved(
  { notebook, step }: RepairSession,
  { code, execution }: Version,
  tolerance: number,
  again?: RunAgain,
): Promise<Compared> {
  const { cells, unchecked } = await compareOutputs(withCode(notebook, code), execution, tolerance, again);
  const inModules: Unchecked[] = [];
  // The step is given only the modules, scripts and notebooks that this one names.
  for (const file of step.files('files').filter(isCode)) {
    const reading = await openNotebook(file);
    const source = 'notebook' in reading ? codeOf(reading.notebook).join('\n') : '';
    for (const kind of findSideEffects(source, execution.outside !== undefined))
      inModules.push(notCompared(kind, null, file.name));
  }
  // A run from a checkpoint, which is what a reviewer is shown, does not list its files.
  const unlisted = execution.written ? [] : [notCompared('unlisted_files', null)];
  return { cells, unchecked: [...unchecked, ...inModules, ...unlisted] };
}
