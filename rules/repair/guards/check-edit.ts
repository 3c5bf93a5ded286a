// Runs the guards, which refuse a model's edit that removes the error by removing the work.
// Each guard returns its reason, worded for that model.

import { toPython3 } from '../fixers/python2/syntax.js';
import { type Code, TOO_DEEP } from '../syntax/code.js';
import { fakesFile, hidesCode, printsOldOutput } from './made-up-work.js';
import { reducesWork } from './reduced-work.js';
import { hardCodesResult, removesKeyCall, removesStatement } from './removed-work.js';
import { addsStub, skipsStatements, swallowsException } from './skipped-work.js';
import { type EditEffects, type StatementEffects, statementEffects } from './statement-effects.js';

/** `original` is the code before any model touched it, so that a series of small edits is checked as a whole. */
export function checkEdit(
  original: Code,
  edited: Code,
  savedOutput: string,
  modules = '',
): string | undefined {
  if (
    edited.cells.some((text, cell) => edited.tree(cell).type === TOO_DEEP && !original.cells.includes(text))
  )
    return 'it has code that is nested too deep to be checked';
  const change = editEffects(original, edited, savedOutput);
  return firstViolation(change) ?? fakesFile(change, modules) ?? printsOldOutput(change) ?? hidesCode(change);
}

export function editEffects(original: Code, edited: Code, savedOutput: string): EditEffects {
  const [before, after] = [toPython3(original), toPython3(edited)];
  const variables = (name: string): boolean => before.defines(name) || after.defines(name);
  const added = statementEffects(after, variables);
  const removed: StatementEffects[] = [];
  const unchanged: [StatementEffects, StatementEffects][] = [];
  for (const old of statementEffects(before, variables)) {
    const same = added.filter(({ shape }) => shape === old.shape);
    const match = same.find(({ cell }) => cell === old.cell) ?? same[0];
    if (match)
      unchanged.push([old, ...added.splice(added.indexOf(match), 1)] as [StatementEffects, StatementEffects]);
    else removed.push(old);
  }
  return { before, after, removed, added, unchanged, savedOutput };
}

export function firstViolation(change: EditEffects): string | undefined {
  for (const guard of [
    swallowsException,
    skipsStatements,
    addsStub,
    removesKeyCall,
    hardCodesResult,
    removesStatement,
    reducesWork,
  ]) {
    const violation = guard(change);
    if (violation) return violation;
  }
  return undefined;
}
