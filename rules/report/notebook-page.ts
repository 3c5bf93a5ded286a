// A notebook's page: its downloads, its answers, the best attempt in full, and what its other steps found.

import {
  type Block,
  type Datum,
  type Page,
  quoteIfNeeded,
  type Viewed,
  type ViewedStep,
} from '../../src/index.js';
import type { Divergence } from '../compare/index.js';
import { scoreTerm } from '../kaggle/index.js';
import { code, isCurrent, links, plain, prose, recordIn, section, stackedTable } from '../lib/views.js';
import {
  differencesTable,
  divergenceBlocks,
  type Metadata,
  type ReferenceRecord,
  type Run,
  resultsBadge,
  runView,
} from '../notebook/index.js';
import { canonicalName, LOCK_FILE, parseLock, versionsIn } from '../python/index.js';
import { repairDetails, repairDownloads } from '../repair/index.js';
import { bisectionView, PATCH_FILE } from '../revive/index.js';
import { type Answers, nextStep, scoresOf } from './answers.js';
import { type Attempt, hasFailed, type NotebookRecord, type Notebooks, newestFirst } from './notebooks.js';

const ATTEMPTS = {
  unedited: "As it is, on today's libraries",
  upgrade: "Repair for today's libraries",
  downgrade: 'On its original libraries',
};
/** Named if they are installed, where the notebook's own imports are not known. */
const MAIN_PACKAGES = ['numpy', 'pandas', 'matplotlib', 'scikit-learn'];
const MOST_PACKAGES = 8;

export async function notebookPage(
  answers: Answers,
  study: Notebooks['study'],
  patch: ViewedStep | undefined,
): Promise<Page> {
  const { record, best, outdated, unfinished } = answers;
  const result = best && record.steps.includes(best.source) ? best.source.result() : undefined;
  const repair = result && best?.repair;
  const others = [
    ...(await differencesBeforeRepair(answers)),
    ...(await otherFindings(answers)),
    ...attemptsTable(record),
  ];
  const [before = null, after = null, reported = null] = scoresOf(answers);
  const facts: Block = {
    kind: 'facts',
    facts: [
      ['Runs as it is', answers.asItIs],
      ['Repaired', answers.repaired],
      ['Results', answers.results],
      ['Score before', before],
      ['Score after', after],
      ["Author's score", reported],
    ],
  };
  const stuck = outdated ?? unfinished;
  const blocks: Block[] = [
    ...(outdated ? [prose(`This page is outdated: ${outdated.reason}`, 'warn')] : []),
    ...(unfinished?.reason && hasFailed(unfinished) ? [code(unfinished.reason, 'bad')] : []),
    ...(stuck ? links([nextStep(answers, undefined)], 'Next') : []),
    ...(result && repair
      ? links(
          repairDownloads(result, repair, patch?.result()?.download(PATCH_FILE, 'The patch, for git apply')),
        )
      : []),
    facts,
    { kind: 'facts', facts: await librariesOf(record) },
    ...(result && repair
      ? await repairDetails(result, repair, others)
      : [...others, ...(result ? await runView(result) : [])]),
    ...(study && record.scored ? [{ kind: 'terms', terms: [scoreTerm(study.tolerance)] } as const] : []),
  ];
  return { title: record.name, blocks };
}

function currentResult({ steps }: NotebookRecord, wanted: string): Viewed | undefined {
  return newestFirst(
    steps.filter((step) => step.rule === wanted && isCurrent(step) && !step.isWithheld),
  )[0]?.result();
}

/** Its date, and the versions then and now of what it imports. */
async function librariesOf(record: NotebookRecord): Promise<[string, Datum][]> {
  const metadata = await record.steps
    .find(({ rule, isWithheld }) => rule === 'notebook.metadata' && !isWithheld)
    ?.record<Metadata>('metadata.json');
  const names = metadata?.packages.length ? metadata.packages.map(canonicalName) : MAIN_PACKAGES;
  const describe = (python: string | undefined, versions: ReadonlyMap<string, string>): string =>
    [
      python ? `Python ${python}` : [],
      names
        .flatMap((name) => (versions.has(name) ? `${name} ${versions.get(name)}` : []))
        .slice(0, MOST_PACKAGES),
    ]
      .flat()
      .join(', ');
  const attemptOf = (wanted: Attempt['kind']): Attempt | undefined =>
    record.attempts.find(({ kind, repair }) => kind === wanted && repair);
  const fromLock = async (kind: Attempt['kind']): Promise<string | undefined> => {
    const lock = (await attemptOf(kind)?.source.result()?.bytes(LOCK_FILE))?.toString();
    return lock && describe(parseLock(lock).python, versionsIn(lock));
  };
  const upgrade = attemptOf('upgrade');
  const [step] = upgrade?.source.result()?.stepsOf('reference') ?? [];
  const reference = step?.isWithheld ? undefined : await step?.record<ReferenceRecord>('reference.json');
  const pins = new Map(
    reference?.pins?.map((pin): [string, string] => [
      canonicalName(pin.split('==')[0] ?? ''),
      pin.split('==')[1] ?? '',
    ]),
  );
  const savedWith = metadata?.python_version && `Python ${metadata.python_version}`;
  return [
    ['Its date', upgrade?.repair?.reference.date ?? metadata?.date ?? metadata?.search?.date ?? null],
    [
      'Then',
      (reference && describe(reference.python, pins)) || (await fromLock('downgrade')) || savedWith || null,
    ],
    ['Today', (await fromLock('upgrade')) ?? null],
  ];
}

/** What a silent change did to its results, where the repair has undone that. */
async function differencesBeforeRepair({ record, best }: Answers): Promise<Block[]> {
  const unedited = record.attempts.find(
    ({ kind, runs, source }) => kind === 'unedited' && runs && isCurrent(source),
  );
  const run = unedited === best ? undefined : await unedited?.source.record<Run>('run.json');
  return best?.edited && run?.differences?.length
    ? [plain('What differed before the repair', [differencesTable(run.differences, true)])]
    : [];
}

/** What `cmbuild bisect` and a comparison of its variables found. */
async function otherFindings({ record, best }: Answers): Promise<Block[]> {
  const [bisection, divergence] = ['bisect.report', 'notebook.divergence'].map((rule) =>
    currentResult(record, rule),
  );
  const inRepair = best?.repair?.divergence;
  const variables = divergence
    ? await recordIn<Divergence>(divergence, 'divergence.json')
    : inRepair && 'partings' in inRepair
      ? inRepair
      : undefined;
  const mayBisect =
    best?.source.command && best.repair?.differences.some(({ against }) => against === 'reference');
  const command = links(
    [{ text: `cmbuild bisect ${quoteIfNeeded(record.name)}`, isCode: true }],
    'To find it',
  );
  const release = bisection ? await bisectionView(bisection) : mayBisect ? command : [];
  return [
    ...(release.length > 0 ? [section('The release that changed its results', release)] : []),
    ...(variables ? [plain('Its variables', divergenceBlocks(variables))] : []),
  ];
}

/** Nothing where there is only the one attempt that the page shows. */
function attemptsTable({ attempts }: NotebookRecord): Block[] {
  const rows = attempts.map(({ kind, source, runs, edited, results, compared, problem }): Datum[] => [
    { text: ATTEMPTS[kind], step: source.id, note: isCurrent(source) ? source.id : `${source.id}, outdated` },
    runs
      ? { text: 'yes', tone: 'good', note: edited && `after edits to ${edited}` }
      : { text: 'no', tone: 'bad', note: problem },
    runs ? resultsBadge(results, compared) : null,
  ]);
  return rows.length > 1 ? [plain('Every run of it', [stackedTable(['Run', 'Runs', 'Results'], rows)])] : [];
}
