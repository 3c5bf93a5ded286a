// Timing a command, and printing what was measured.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** GNU time gives the peak resident memory of the largest process. Without it, none is shown. */
const TIME = process.platform === 'linux' && existsSync('/usr/bin/time') ? '/usr/bin/time' : undefined;

export const scratch = mkdtempSync(join(tmpdir(), 'cmbuild-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

/** Runs a command, which must succeed. */
export function measure(argv, cwd) {
  const peak = join(scratch, 'peak');
  const [program, ...args] = TIME ? [TIME, '-f', '%M', '-o', peak, ...argv] : argv;
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 30 });
  const seconds = (performance.now() - began) / 1000;
  if (status !== 0) throw new Error(`${argv.join(' ')} failed:\n${`${stdout}${stderr}`.slice(-2000)}`);
  return {
    seconds,
    megabytes: TIME && (Number(readFileSync(peak, 'utf8')) * 1024) / 1e6,
    text: stdout + stderr,
  };
}

/** The median time, and the highest peak. */
export function summarise(runs) {
  const times = runs.map((run) => run.seconds).sort((a, b) => a - b);
  return {
    seconds: (times[(times.length - 1) >> 1] + times[times.length >> 1]) / 2,
    megabytes: TIME && Math.max(...runs.map((run) => run.megabytes)),
  };
}

export function show({ seconds, megabytes }) {
  return `${Number(seconds.toPrecision(3))} s${megabytes ? `, ${Math.round(megabytes)} MB` : ''}`;
}

/** As a Markdown table. */
export function printTable(rows) {
  const widths = rows[0].map((_cell, column) => Math.max(...rows.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  const [header, ...body] = rows;
  console.log([header, widths.map((width) => '-'.repeat(width)), ...body].map(line).join('\n'));
}

/** One row of a Markdown table, as soon as it is measured, so that a run that is cut short loses nothing. */
export function printRow(cells, isHeader = false) {
  for (const row of isHeader ? [cells, cells.map(() => '---')] : [cells])
    console.log(`| ${row.join(' | ')} |`);
}

export function ratioOf(ours, theirs) {
  return `${Number((ours.seconds / theirs.seconds).toPrecision(2))} ×`;
}
