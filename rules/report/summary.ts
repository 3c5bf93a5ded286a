// The top of the first page: one sentence, and a row for each notebook.

import { type Block, type Datum, naturally, type Summariser, type ViewedStep } from '../../src/index.js';
import { scoreTerm } from '../kaggle/index.js';
import { links, stackedTable } from '../lib/views.js';
import { RESULTS_TERM } from '../notebook/index.js';
import { ENTRIES_FILE, PATCH_FILE, type PatchEntries } from '../revive/index.js';
import { type Answers, answersFor, nextStep, scoresOf } from './answers.js';
import { notebookPage } from './notebook-page.js';
import { collectNotebooks, type Notebooks } from './notebooks.js';

const MOST_PATCHES = 3;

export const summariseNotebooks: Summariser = async (steps) => {
  const { all, study } = await collectNotebooks(steps);
  const answers = all.toSorted((a, b) => naturally(a.name, b.name)).map(answersFor);
  const patches = await patchesByStep(steps);
  const patchOf = ({ best }: Answers): ViewedStep | undefined => best && patches.get(best.source.id);
  const pages = new Map(
    answers
      .filter(({ record }) => record.steps.some((step) => !step.isWithheld))
      .map((each) => [each.record.name, () => notebookPage(each, study, patchOf(each))]),
  );
  if (answers.length === 0) return { blocks: [], pages };

  const rows = answers.map((each): Datum[] => {
    const { record, outdated, asItIs, repaired, results } = each;
    const route = pages.has(record.name) ? `about/${record.name}` : undefined;
    const name = {
      text: shortName(record.name, answers),
      route,
      note: outdated && `outdated: ${outdated.reason?.split('\n')[0]}`,
    };
    return [name, asItIs, repaired, results, ...(study ? scoresOf(each) : []), nextStep(each, route)];
  });
  const scores = study ? ['Score before', 'Score after', "Author's score"] : [];
  const offered = [...new Set(answers.flatMap((each) => patchOf(each) ?? []))];
  const blocks: Block[] = [
    { kind: 'answer', text: sentenceFor(answers) },
    stackedTable(
      [
        nounFor(answers) === 'file' ? 'File' : 'Notebook',
        'Runs as it is',
        'Repaired',
        'Results',
        ...scores,
        'Next',
      ],
      rows,
    ),
    ...links(
      offered.length > MOST_PATCHES
        ? []
        : offered.map((step) => step.result()?.download(PATCH_FILE, `The patch for ${step.item}`)),
    ),
    { kind: 'terms', terms: termsFor(study) },
  ];
  return { blocks, pages };
};

/** By the id of a repair's step, the latest patch that holds it and changes something. */
async function patchesByStep(steps: readonly ViewedStep[]): Promise<Map<string, ViewedStep | undefined>> {
  const found = new Map<string, ViewedStep | undefined>();
  const patches = steps
    .filter(({ rule }) => rule === 'revive.patch')
    .sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
  for (const patch of patches) {
    const entries = await patch.record<PatchEntries>(ENTRIES_FILE);
    for (const id of entries?.steps ?? []) found.set(id, entries?.files ? patch : undefined);
  }
  return found;
}

/** Without the folder that all of them are in. They are sorted, so the first and the last share the least. */
function shortName(name: string, all: readonly Answers[]): string {
  const [first = '', last = ''] = [all[0]?.record.name, all.at(-1)?.record.name];
  let end = 0;
  while (end < first.length && first[end] === last[end]) end++;
  const folder = first.slice(0, first.slice(0, end).lastIndexOf('/') + 1);
  return name.startsWith(folder) ? name.slice(folder.length) : name;
}

function nounFor(all: readonly Answers[]): string {
  return all.some(({ record }) => record.name.endsWith('.py')) ? 'file' : 'notebook';
}

function sentenceFor(all: readonly Answers[]): string {
  const clauses = (
    words: Readonly<Record<string, readonly [one: string, several: string]>>,
    keyOf: (each: Answers) => string | undefined,
  ): string[] =>
    Object.entries(words).flatMap(([key, forms]) => {
      const count = all.filter((each) => keyOf(each) === key).length;
      return count === 0 ? [] : forms[count === 1 ? 0 : 1].replace('#', count.toLocaleString('en'));
    });
  const undone = all.filter(
    ({ standing, best }) => standing === 'runs' && best?.kind === 'upgrade' && best.edited !== undefined,
  );
  const silent = undone.length > 0 ? ` (${undone.length} with a silent change, now repaired)` : '';
  const standings = clauses(
    {
      runs: [`# runs as it is${silent}`, `# run as they are${silent}`],
      repaired: ['# runs after a repair', '# run after a repair'],
      'old libraries': ['# runs on its old libraries', '# run on their old libraries'],
      broken: ['# does not run', '# do not run'],
      'not tried': ['# could not be tried', '# could not be tried'],
      running: ['# is being run', '# are being run'],
      'not run': ['# has not been run yet', '# have not been run yet'],
    },
    ({ standing }) => standing,
  );
  const results = clauses(
    {
      same: ['# same', '# same'],
      'partly checked': ['# only partly checked', '# only partly checked'],
      differ: ['# differs', '# differ'],
      'not checked': ['# not checked', '# not checked'],
    },
    ({ results: badge }) => badge?.text,
  );
  const outdated = clauses(
    { yes: ['# of these answers is outdated', '# of these answers are outdated'] },
    (each) => each.outdated && 'yes',
  );
  const list = (parts: readonly string[]): string => new Intl.ListFormat('en-GB').format(parts);
  const parts = [
    list(standings),
    ...(results.length > 0 ? [`results: ${results.join(', ')}`] : []),
    ...scoreClause(all),
    ...outdated,
  ];
  return `Of ${all.length.toLocaleString('en')} ${nounFor(all)}${all.length === 1 ? '' : 's'}, ${parts.join('; ')}.`;
}

function scoreClause(all: readonly Answers[]): string[] {
  const scored = all.flatMap(({ record }) => (record.isScoreOutdated ? [] : (record.scored ?? [])));
  const before = scored.filter(({ replicable }) => replicable).length;
  const now = scored.filter((each) =>
    [each, ...Object.values(each.after ?? {})].some((run) => run?.replicable),
  ).length;
  const gain = now > before ? `, up from ${before.toLocaleString('en')}` : '';
  return scored.length > 0
    ? [`the author's Kaggle score comes back in ${now.toLocaleString('en')}${gain}`]
    : [];
}

function termsFor(study: Notebooks['study']): (readonly [string, string])[] {
  const terms = [
    ['Runs as it is', "From top to bottom on today's libraries, with no edit and no new error."] as const,
    [
      'Repaired',
      "cmbuild's edits made it run, or undid a silent change, which is a library giving other values with no error. The original file is not touched.",
    ] as const,
    RESULTS_TERM,
  ];
  if (!study) return terms;
  const [, rule] = scoreTerm(study.tolerance);
  return [
    ...terms,
    [
      'Score',
      `The grade of its submission, the file of predictions that it writes, which it may do despite an error. "Example file only" is the competition's own example, unchanged. Green: ${rule.replace(/^I/, 'i')} One that is green before repair is not scored again.`,
    ],
  ];
}
