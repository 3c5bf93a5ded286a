// Flags the items of the checklist that a repository meets on paper, and that its run speaks against.

import { PIP_INSTALL } from '../planning/shell-commands.js';
import type { ChecklistResult, RunResult } from '../records.js';
import { hasFailed } from './default-scoring.js';
import { causeOf } from './failure-causes.js';
import { ROUTES, type WhatRuns } from './what-runs.js';

const INSTALLS = /\b(conda|mamba|micromamba) (env |create|install)|^uv |setup\.py (install|develop)/;
const MISSING_MODULE = /No module named '?\w+'?(?![\w.'])/;
const MISSING_FILE = /FileNotFoundError|No such file|does not exist|not found\.$/;

export function withContradictions(
  findings: readonly ChecklistResult[],
  attempt: RunResult,
  runs: WhatRuns | null,
): ChecklistResult[] {
  const found = contradictionsIn(attempt, runs);
  return findings.map((finding) => {
    const contradicted = finding.met ? found.get(finding.item) : undefined;
    return contradicted ? { ...finding, contradicted } : finding;
  });
}

/** By the name of the item. */
function contradictionsIn(
  { obstacle, log }: RunResult,
  runs: WhatRuns | null,
): Map<string, string | undefined> {
  if (!log || !runs || obstacle) return new Map();
  const { steps } = runs.documented;
  const install = log.env_logs.find(
    (each) => hasFailed(each) && (PIP_INSTALL.test(each.command) || INSTALLS.test(each.command)),
  );
  const lacking = steps.find(({ failure }) => MISSING_MODULE.test(failure ?? ''));
  // Where the old libraries or the patch were needed too, the module may be one that Python or the project has moved.
  const isUnlisted =
    lacking &&
    runs.dated.python?.startsWith('3') &&
    runs.dated.steps.some(({ id, failure }) => id === lacking.id && failure === null);
  const examples = steps.filter(({ document }) => document !== null);
  const tests = steps.filter(({ kind }) => kind === 'tests');
  const unread = ROUTES.flatMap((name) => runs[name].steps).find(
    ({ id, failure }) =>
      MISSING_FILE.test(failure ?? '') &&
      !ROUTES.some((name) => runs[name].steps.some((each) => each.id === id && !each.failure)),
  );
  // A plan by the user or by a model need not say where its steps are from.
  const saysWhence = steps.some(({ kind }) => kind !== null);
  const allFail = (some: typeof steps): string | undefined =>
    (some.every(({ failure }) => failure) && some[0]?.failure) || undefined;
  const prefixed = (text: string, cause: string | null | undefined): string | undefined =>
    cause ? `${text}: ${cause}` : undefined;
  return new Map([
    [
      'has_requirements',
      install
        ? prefixed('they do not install', causeOf(install, true))
        : prefixed('they are incomplete', isUnlisted ? lacking.failure : null),
    ],
    [
      'example_usage',
      saysWhence && examples.length === 0
        ? 'no document has a command or an example that can be run as it is written'
        : prefixed('no example runs', allFail(examples)),
    ],
    ['has_tests', prefixed('they fail', allFail(tests))],
    ['mentions_dataset', prefixed('a file that it reads is missing', unread?.failure)],
  ]);
}
