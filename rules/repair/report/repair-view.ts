// The web view of repair.notebook: its downloads, the edits, every difference, and what was not checked.

import { posix } from 'node:path';
import type { Block, Datum, View, Viewed } from '../../../src/index.js';
import type { Difference } from '../../compare/index.js';
import { diff } from '../../lib/diff-view.js';
import { anchored, isCurrent, links, picture, plain, prose, recordIn, section } from '../../lib/views.js';
import {
  differencesTable,
  failureSection,
  RESULTS_TERM,
  resultsBadge,
  uncheckedSection,
} from '../../notebook/index.js';
import { describePackageChange } from '../packages/package-changes.js';
import {
  type CellPair,
  editSection,
  hasPlot,
  outputBadges,
  outputsSideBySide,
  readCellPairs,
  titleOf,
  wholeCell,
} from './cell-pairs.js';
import type { ModulesRecord } from './module-edits.js';
import { completeRecord, fileOrCell, isScript, type Repair } from './record.js';
import { describeComparison, describeEdited, describeStop } from './text.js';
import { transcriptBlocks } from './transcript-view.js';

const VERDICTS = {
  runs: { text: 'runs with no edit', tone: 'good' },
  repaired: { text: 'repaired', tone: 'good' },
  broken: { text: 'still broken', tone: 'bad' },
} as const;
const PICTURES: Readonly<Record<string, string>> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.svg': 'image/svg+xml',
};
/** The patch or the diff has them all. */
const MOST_MODULES = 5;
const LARGEST_PICTURE = 4 * 1024 * 1024;

export const repairView: View = async (result) => {
  const repair = completeRecord(await recordIn<Repair>(result, 'repair.json'));
  const { verdict, results, evidence, strategy, model } = repair;
  const facts: Block = {
    kind: 'facts',
    facts: [
      ['Verdict', VERDICTS[verdict]],
      ['Results', verdict === 'broken' ? null : resultsBadge(results, evidence)],
      ['Libraries', strategy === 'upgrade' ? "today's" : 'its original ones'],
      ['Edited', describeEdited(repair)],
      [model?.outside ? 'Outside agent' : 'Model', model?.name ?? null],
      ['Rounds', model?.rounds ?? null],
    ],
  };
  return [...links(repairDownloads(result, repair)), facts, ...(await repairDetails(result, repair))];
};

/** `patch` takes the place of the list of edits, which git cannot apply. */
export function repairDownloads(result: Viewed, repair: Repair, patch?: Datum): (Datum | undefined)[] {
  const file = result.paths.find((path) => path.startsWith('notebook/'));
  const modules = result.paths.filter((path) => path.startsWith('modules/'));
  const noun = isScript(repair) ? 'script' : 'notebook';
  const verdict = repair.verdict === 'repaired' && repair.edits.length === 0 ? 'runs' : repair.verdict;
  const names = {
    runs: `The ${noun} as it ran`,
    repaired: `The repaired ${noun}`,
    broken: `The ${noun} as far as it got`,
  };
  return [
    file === undefined ? undefined : result.download(file, names[verdict]),
    ...modules
      .slice(0, MOST_MODULES)
      .map((path) => result.download(path, `The repaired ${posix.basename(path)}`)),
    patch ?? (describeEdited(repair) ? result.download('changes.diff', 'The edits, as a diff') : undefined),
    result.download('requirements.lock', 'Its package versions'),
  ];
}

/** `more` comes after what was not checked. */
export async function repairDetails(
  result: Viewed,
  repair: Repair,
  more: readonly Block[] = [],
): Promise<Block[]> {
  const pairs = await readCellPairs(result, repair);
  const [error] = repair.remaining;
  const failure = repair.cause
    ? [failureSection(repair.cause.detail, error?.cell, error && pairs[error.cell - 1]?.now)]
    : [];
  const findings = [
    ...(await editsOf(result, pairs, repair)),
    ...(repair.verdict === 'broken'
      ? []
      : [await differencesOf(result, pairs, repair), ...uncheckedSection(repair.unchecked)]),
    ...more,
    ...otherPlots(pairs, repair),
    { kind: 'terms', terms: [RESULTS_TERM] } as const,
  ];
  const tabs = [
    { title: 'Edits and differences', blocks: findings },
    ...(pairs.length > 0
      ? [
          {
            title: isScript(repair) ? 'Whole script' : 'Whole notebook',
            blocks: pairs.flatMap((pair) => wholeCell(pair, repair)),
          },
        ]
      : []),
  ];
  if (result.paths.includes('transcript.json'))
    tabs.push({
      title: "The model's transcript",
      blocks: transcriptBlocks(await recordIn(result, 'transcript.json')),
    });
  return [...failure, ...warningsOf(repair), { kind: 'tabs', tabs }];
}

function warningsOf({ losses, warnings, drift, model }: Repair): Block[] {
  const texts = [
    ...losses.map((loss) => `The edit to ${fileOrCell(loss)} ${loss.loses}.`),
    ...warnings.map(({ cell, text }) => `Cell ${cell} warns of a wrong value: ${text}`),
    ...drift.map(
      (change) => `In ${fileOrCell(change)}, ${change.code} behaves differently now. ${change.reason}`,
    ),
    model?.objection && `This repair fails the checks against removing or skipping work: ${model.objection}`,
    model?.stopped_by && `The model ${describeStop(model.stopped_by).replaceAll('`', '')}.`,
    ...(model?.refusals ?? []).map((reason) => `An edit by the model was refused: ${reason}`),
  ];
  return texts.flatMap((text) => (text ? prose(text, 'warn') : []));
}

async function editsOf(result: Viewed, pairs: readonly CellPair[], repair: Repair): Promise<Block[]> {
  const modules = result.paths.includes('modules.json')
    ? await recordIn<ModulesRecord>(result, 'modules.json')
    : {};
  const packages = (repair.packages ?? []).map((change) => prose(describePackageChange(change)));
  const edits = [
    ...pairs.flatMap((pair) => editSection(pair, repair)),
    ...Object.entries(modules).map(([path, { saved, text, reasons }]) =>
      section(path, [...reasons.map((reason) => prose(reason)), diff(saved, text, 3)], {
        text: 'module',
        tone: 'busy',
      }),
    ),
    ...(packages.length > 0 ? [section('Packages', packages)] : []),
  ];
  return edits.length > 0 ? [plain('Edits', edits)] : [];
}

async function differencesOf(result: Viewed, pairs: readonly CellPair[], repair: Repair): Promise<Block> {
  const { differences, evidence } = repair;
  const comparison = describeComparison(repair)
    .trim()
    .replace(/\s*\n\s*/g, '; ');
  const blocks = [prose(`It was ${comparison}.`, 'quiet')];
  if (differences.length === 0 && evidence.same) blocks.push(prose('None was found.'));
  const inCells = differences.filter(({ kind, cell }) => kind !== 'file' && cell !== null);
  for (const number of new Set(inCells.map(({ cell }) => cell))) {
    // A script that was compared in parts is shown as one cell.
    const pair = pairs[(number ?? 0) - 1];
    const table = differencesTable(inCells.filter(({ cell }) => cell === number));
    blocks.push(
      section(titleOf({ number: number ?? 0 }, repair), [
        table,
        ...(pair ? outputsSideBySide(pair, repair) : []),
      ]),
    );
  }
  let others = differences.filter((each) => !inCells.includes(each));
  for (const { name } of repair.files) {
    const own = others.filter(
      ({ where }) => where === name || where.startsWith(`${name},`) || where.startsWith(`${name} `),
    );
    if (own.length > 0) blocks.push(await fileSection(result, name, own));
    others = others.filter((each) => !own.includes(each));
  }
  return anchored(
    'differences',
    plain('Differences', [...blocks, ...(others.length > 0 ? [differencesTable(others)] : [])]),
  );
}

async function fileSection(result: Viewed, name: string, differences: readonly Difference[]): Promise<Block> {
  const [reference] = result.stepsOf('reference').filter((step) => !step.isWithheld && isCurrent(step));
  const versions = [
    ['On its original libraries', reference?.result(), `files/first/${name}`],
    ['Now', result, `files/${name}`],
  ] as const;
  const type = PICTURES[posix.extname(name).toLowerCase()];
  const sides: Block[] = [];
  for (const [title, holder, path] of versions) {
    const link = holder?.download(path, posix.basename(name));
    const bytes = type && typeof link === 'object' && link?.file ? await holder?.bytes(path) : undefined;
    const shown = type && bytes && bytes.length <= LARGEST_PICTURE ? [picture(type, bytes, name)] : [];
    if (link) sides.push(plain(title, [...shown, ...links([link])]));
  }
  return section(`The file ${name}`, [differencesTable(differences), { kind: 'row', blocks: sides }]);
}

/** Those in which no difference was found, for the reader's own eye. */
function otherPlots(pairs: readonly CellPair[], repair: Repair): Block[] {
  const sections = pairs
    .filter(
      (pair) =>
        hasPlot(pair) &&
        !repair.differences.some(({ cell, kind }) => cell === pair.number && kind !== 'file'),
    )
    .map((pair) =>
      section(titleOf(pair, repair), outputsSideBySide(pair, repair), ...outputBadges(pair, repair)),
    );
  return sections.length > 0 ? [plain('Plots', sections)] : [];
}
