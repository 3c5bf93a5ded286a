// Guard against a Kaggle submission that has one prediction for every row, or is the sample submission.
// Unlike the other guards, it needs the files from a run.

import { decodeLossy, parseTable, type RuleContext, type Table } from '../../../src/index.js';
import type { Execution } from '../../notebook/index.js';

const MAX_BYTES = 500 * 1024 * 1024;
const MIN_ROWS = 3;

export async function constantSubmission(
  step: RuleContext<unknown>,
  { run, written }: Execution,
): Promise<string | undefined> {
  const tables = run.files.filter((name) => /\.csv$/i.test(name));
  const named = tables.filter((name) => /sub|pred/i.test(name));
  const [sample] = [...step.files('data'), ...step.files('files')].filter(({ name }) =>
    /sample_?submission[^/]*\.csv$/i.test(name),
  );
  const example = sample && sample.size <= MAX_BYTES ? parseCsv(await sample.bytes()) : undefined;
  const violations = (named.length > 0 || !sample ? named : tables).map((name) => {
    const path = `${written}/${name}`;
    const file = step.fs.stat(path);
    const table = file?.kind === 'file' && file.size <= MAX_BYTES ? parseCsv(step.fs.read(path)) : undefined;
    if (!table || table.rows.length < MIN_ROWS) return undefined;
    const values = ({ rows }: Table): string[] =>
      rows.map((cells) =>
        cells
          .slice(cells.length > 1 ? 1 : 0)
          .map((cell) => Number(cell) || cell.replace(/^0\.0*$/, '0'))
          .join('\0'),
      );
    if (new Set(values(table)).size === 1)
      return `it writes a constant submission: every row of ${name} has the same prediction`;
    return example && values(example).join('\n') === values(table).join('\n')
      ? `it writes the sample submission as ${name}`
      : undefined;
  });
  return violations.includes(undefined) ? undefined : violations[0];
}

function parseCsv(bytes: Uint8Array): Table | undefined {
  try {
    return parseTable(Buffer.from(decodeLossy(bytes)));
  } catch {
    return undefined;
  }
}
