// Repairs notebooks for today's packages, each with a reference run if its saved outputs are not enough.

import type { CommandCall } from '../../src/index.js';
import { savedOutputsMaySuffice } from '../compare/index.js';
import { type Notebook, suggestsDate } from '../notebook/index.js';
import type { Builds } from './builds.js';
import { lastCommitDate } from './commit-date.js';
import { storedRepair } from './mcp/stored-repairs.js';
import type { Options } from './options.js';
import type { ReferenceChoice } from './pipeline.js';
import type { Entry } from './project/entry.js';
import { readEntry } from './read-entry.js';
import { isBroken, type Outcome } from './report.js';

const NO_DATE = 'nothing says when it last ran. Give its date with --date YYYY-MM-DD';

export async function upgrade(
  call: CommandCall,
  options: Options,
  builds: Builds,
  notebooks: readonly Entry[],
  goal: 'revive' | 'revive.session' = 'revive',
): Promise<Outcome[]> {
  const reasons = new Map<string, string>();
  /** These get a reference run only if they turn out to need one. */
  const simple = new Set<string>();
  for (const { id, absolute, runner } of notebooks) {
    const notebook = readEntry(call, absolute);
    if (!options.reference) reasons.set(id, '--no-reference was passed');
    else if (runner) reasons.set(id, 'tests check their own results');
    else if (!notebook) reasons.set(id, 'it cannot be read');
    else if (!(await hasDate(call, options, absolute, notebook))) reasons.set(id, NO_DATE);
    // A second repair could pay for a model again.
    else if (
      goal === 'revive' &&
      storedRepair(call, options.method, absolute) === undefined &&
      !options.compare &&
      options.models.repairer === 'none' &&
      savedOutputsMaySuffice(notebook.cells)
    )
      simple.add(id);
  }

  const outcomes = new Map<string, Outcome>();
  const build = async (isChosen: (id: string) => boolean, reference: ReferenceChoice): Promise<void> => {
    for (const outcome of await builds.repair(
      notebooks.filter(({ id }) => isChosen(id)),
      goal,
      reference,
    ))
      outcomes.set(outcome.id, outcome);
  };
  await build((id) => simple.has(id) || reasons.has(id), reasons);
  const needsReference = (id: string): boolean => {
    const outcome = outcomes.get(id);
    return (
      !outcome ||
      (simple.has(id) && !call.flags['dry-run'] && !isBroken(outcome) && outcome.repair?.results !== 'same')
    );
  };
  await build(needsReference, true);
  const failures = [...outcomes.values()].flatMap(({ id, lacksReference, failure }) =>
    lacksReference ? [[id, failure?.split('\n', 1)[0] ?? ''] as const] : [],
  );
  await build((id) => outcomes.get(id)?.lacksReference === true, new Map(failures));
  return notebooks.flatMap(({ id }) => outcomes.get(id) ?? []);
}

/** Whether its old packages can be found. */
export async function hasDate(
  { host }: CommandCall,
  options: Options,
  path: string,
  notebook: Notebook,
): Promise<boolean> {
  return !!options.date || suggestsDate(notebook) || !!(await lastCommitDate(host, path));
}
