// The one guard that needs a run: a submission that says the same of every row.

import { lstatSync, readFileSync } from 'node:fs';
import { decodeLossy, parseTable, type RuleContext, type Table } from '../../../src/index.js';
import type { Execution } from '../../notebook/index.js';

const LARGEST = 500 * 1024 * 1024;
const LEAST_ROWS = 3;

export async function constantSubmission(
  step: RuleContext<unknown>,
  { run, written }: Execution,
): Promise<string | undefined> {
  const tables = run.files.filter((name) => /\.csv$/i.test(name));
  const named = tables.filter((name) => /sub|pred/i.test(name));
  const [sample] = [...step.files('data'), ...step.files('files')].filter(({ name }) =>
    /sample_?submission[^/]*\.csv$/i.test(name),
  );
  const example = sample && sample.size <= LARGEST ? read(await sample.bytes()) : undefined;
  const verdicts = (named.length > 0 || !sample ? named : tables).map((name) => {
    const path = `${step.folder}/${written}/${name}`;
    const table = lstatSync(path).size <= LARGEST ? read(readFileSync(path)) : undefined;
    if (!table || table.rows.length < LEAST_ROWS) return undefined;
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
  return verdicts.includes(undefined) ? undefined : verdicts[0];
}

function read(bytes: Uint8Array): Table | undefined {
  try {
    return parseTable(Buffer.from(decodeLossy(bytes)));
  } catch {
    return undefined;
  }
}
