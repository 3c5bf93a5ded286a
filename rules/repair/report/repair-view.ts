// The page for repair.notebook: each cell's diff with its reasons, saved and new outputs, and the model's transcript.

import type { Block, Datum, View } from '../../../src/index.js';
import { diff } from '../../lib/diff-view.js';
import { code, folded, plain, prose, recordIn, section, table } from '../../lib/views.js';
import type { Cell } from '../../notebook/index.js';
import { markdownBlocks, notebookIn, outputBlocks, uncheckedSection } from '../../notebook/index.js';
import type { Transcript } from '../llm/transcript.js';
import type { ModulesRecord } from './module-edits.js';
import { fileOrCell, type Repair } from './record.js';
import { describeComparison, describePlace, describeStop } from './text.js';

interface CellPair {
  /** Counted from 1. */
  readonly number: number;
  readonly now: Cell;
  readonly saved: Cell | undefined;
  readonly isMoved: boolean;
  /** The two runs that were compared, if there was a reference. */
  readonly compared: readonly [old: Cell | undefined, now: Cell | undefined] | undefined;
}

const TONES = {
  runs: 'good',
  repaired: 'good',
  broken: 'bad',
  same: 'good',
  differs: 'warn',
  unknown: 'quiet',
  unseeded: 'quiet',
  unchecked: 'quiet',
} as const;

/** A result that the first release stored lacks these. */
const NOT_IN_EARLIER_RESULTS: Pick<Repair, 'differences' | 'warnings' | 'losses' | 'reference'> = {
  differences: [],
  warnings: [],
  losses: [],
  reference: { used: false, reason: null },
};

export const repairView: View = async (result) => {
  const repair = { ...NOT_IN_EARLIER_RESULTS, ...(await recordIn<Repair>(result, 'repair.json')) };
  const original = await notebookIn(result, 'original.ipynb');
  const repaired = await notebookIn(
    result,
    result.paths.find((path) => path.startsWith('notebook/')),
  );
  const [reference, seeded] = [
    await notebookIn(result, 'reference.ipynb'),
    await notebookIn(result, 'seeded.ipynb'),
  ];
  // A script comes back as one cell, whatever was inserted.
  const origins = repaired?.cells.length === repair.origins.length ? repair.origins : [1];
  const pairs = (repaired?.cells ?? []).map((now, at): CellPair => {
    const origin = origins[at] ?? 0;
    const isMoved = origin > 0 && origins.slice(at + 1).some((later) => later !== null && later < origin);
    const compared = reference && ([reference.cells[origin - 1], seeded?.cells[at]] as const);
    return { number: at + 1, now, saved: original?.cells[origin - 1], isMoved, compared };
  });
  const notable = pairs.filter((pair) => isNotable(pair, repair) || hasPlot(pair));
  const title = pairs.some(hasPlot) ? 'Changes and plots' : 'Changes';
  const tabs = [
    ...(notable.length > 0 ? [{ title, blocks: notable.flatMap((pair) => cellOf(pair, repair)) }] : []),
    { title: 'Whole notebook', blocks: pairs.flatMap((pair) => cellOf(pair, repair)) },
  ];
  if (result.paths.includes('modules.json'))
    tabs.push({ title: 'Modules', blocks: modulesOf(await recordIn(result, 'modules.json')) });
  if (result.paths.includes('transcript.json'))
    tabs.push({
      title: "The model's transcript",
      blocks: transcriptOf(await recordIn(result, 'transcript.json')),
    });
  return [...summaryOf(repair), ...(pairs.length > 0 ? [{ kind: 'tabs', tabs } as const] : [])];
};

function summaryOf(repair: Repair): Block[] {
  const { verdict, results, strategy, edits, cause, model, unchecked, differences } = repair;
  const rows = differences.map((each) => [describePlace(each), each.old, each.new, each.cause ?? null]);
  const comparedWith = describeComparison(repair)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .join('; ');
  const warnings = [
    ...repair.losses.map((loss) => `The edit to ${fileOrCell(loss)} ${loss.loses}.`),
    ...repair.warnings.map(({ cell, text }) => `Cell ${cell} warns of a wrong value: ${text}`),
    model?.objection && `The guards would have refused this repair: ${model.objection}`,
    model?.stopped_by && `The model ${describeStop(model.stopped_by).replaceAll('`', '')}.`,
    ...(model?.refusals ?? []).map((reason) => `An edit by the model was refused: ${reason}`),
  ];
  return [
    {
      kind: 'facts',
      facts: [
        ['Verdict', { text: verdict, tone: TONES[verdict] }],
        ['Results', { text: results, tone: TONES[results] }],
        ['Libraries', strategy === 'upgrade' ? "today's" : 'original'],
        ['Cells edited', new Set(edits.map(({ cell }) => cell)).size],
        [model?.outside ? 'Outside agent' : 'Model', model?.name ?? null],
        ['Rounds', model?.rounds ?? null],
      ],
    },
    ...(cause ? [prose(cause.detail, 'bad')] : []),
    ...warnings.flatMap((warning) => (warning ? prose(warning, 'warn') : [])),
    ...(comparedWith ? [prose(`It was ${comparedWith}.`, 'quiet')] : []),
    ...(rows.length > 0
      ? [section('Differences', [table(['Where', 'Old', 'Now', 'Likely cause'], rows)])]
      : []),
    ...(verdict === 'broken' ? [] : uncheckedSection(unchecked)),
  ];
}

function modulesOf(modules: ModulesRecord): Block[] {
  return Object.entries(modules).map(([path, { saved, text, reasons }]) =>
    section(path, [...reasons.map((reason) => prose(reason)), diff(saved, text)]),
  );
}

function isNotable({ number, now, saved }: CellPair, { edits, remaining, drift, cells }: Repair): boolean {
  const marked = [
    ...edits,
    ...remaining,
    ...drift.filter(({ file }) => !file),
    ...cells.filter(({ result }) => result === 'differs'),
  ];
  return now.source !== saved?.source || marked.some(({ cell }) => cell === number);
}

function hasPlot({ now, saved, compared = [now, saved] }: CellPair): boolean {
  return compared.some((cell) => cell && outputBlocks(cell).some(({ kind }) => kind === 'image'));
}

function cellOf({ number, now, saved, isMoved, compared }: CellPair, repair: Repair): Block[] {
  if (now.cell_type !== 'code') return markdownBlocks(now);
  if (`${now.source}${saved?.source ?? ''}`.trim() === '') return [];
  const own = <Each extends { cell: number }>(all: readonly Each[]): Each[] =>
    all.filter(({ cell }) => cell === number);
  const isEdited = now.source !== saved?.source;
  const badges: Datum[] = [
    ...(isEdited ? [{ text: saved ? 'edited' : 'new', tone: 'busy' } as const] : []),
    ...(isMoved && own(repair.edits).length > 0 ? [{ text: 'moved', tone: 'busy' } as const] : []),
    ...own(repair.remaining)
      .slice(0, 1)
      .map(() => ({ text: 'raises', tone: 'bad' }) as const),
    ...own(repair.cells).map(({ result }) => ({
      text: result === 'unchecked' ? 'not fully compared' : `output ${result}`,
      tone: TONES[result],
    })),
  ];
  const isBySaved =
    !compared || repair.differences.some(({ cell, against }) => cell === number && against === 'saved');
  const [then = [], fresh = []] = (isBySaved ? [saved, now] : compared).map((cell) =>
    cell ? outputBlocks(cell) : [],
  );
  const titles = isBySaved ? ['As saved', 'Now'] : ['On its original libraries', 'Now, with the same seeds'];
  const orNone = (outputs: Block[]): Block[] =>
    outputs.length > 0 ? outputs : [prose('No output', 'quiet')];
  const blocks: Block[] = [
    ...own(repair.edits).map(({ by, reason }) => prose(by === 'model' ? `The model: ${reason}` : reason)),
    ...own(repair.drift.filter(({ file }) => !file)).map(({ code, reason }) =>
      prose(`${code} behaves differently now. ${reason}`, 'warn'),
    ),
    ...repair.differences.flatMap((each) =>
      each.cell === number
        ? prose(`Differs at ${each.where}: was ${each.old}, is now ${each.new}`, 'warn')
        : [],
    ),
    isEdited ? diff(saved?.source ?? '', now.source) : code(now.source),
  ];
  if (then.length + fresh.length > 0)
    blocks.push({
      kind: 'row',
      blocks: [then, fresh].map((outputs, at) => plain(titles[at] ?? '', orNone(outputs))),
    });
  return [section(`Cell ${number}`, blocks, ...badges)];
}

function transcriptOf({ opening, steps, ending }: Transcript): Block[] {
  const calls = steps.map(({ asked, said, tool, arguments: { code: written, ...rest }, result }, at) => {
    const given = Object.entries(rest).filter(([, value]) => value && value !== said);
    return section(`${at + 1}. ${tool || 'no call'}`, [
      ...(asked === undefined ? [] : [folded('What it was asked', [code(asked)])]),
      ...(said.trim() ? [prose(said)] : []),
      ...(given.length > 0 ? [{ kind: 'facts', facts: given } as const] : []),
      ...(written === undefined ? [] : [code(written)]),
      ...(result.trim()
        ? [plain(asked === undefined ? 'It was told' : 'What came of it', [code(result, 'quiet')])]
        : []),
    ]);
  });
  return [folded('What it was shown first', [code(opening)]), ...calls, prose(ending)];
}
