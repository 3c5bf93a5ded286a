// `cmbuild cache`: maintains the store, and moves results in and out of it.

import { relative } from 'node:path';
import type { BuildEvent, BuildOptions } from '../../engine/options-and-events.js';
import { usageError } from '../../errors.js';
import { exportArchive, importArchive } from '../../operations/archives.js';
import { cacheCheck, cacheGc, cacheStats } from '../../operations/cache-maintenance.js';
import { type Moved, pull, push } from '../../operations/cache-transfer.js';
import { alignColumns } from '../../text/columns.js';
import { printable } from '../../text/decode.js';
import { formatDuration, formatSize, listSome, parseDuration, parseSize, plural } from '../../text/units.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';
import { describeCalls } from '../terminal/reporter.js';

const FILES_SHOWN = 20;

export async function stats(args: Arguments): Promise<number> {
  const { hoursHeld, hoursSaved, ...rest } = cacheStats(buildOptions(args));
  const hours = (amount: number): string => `${amount.toFixed(2)} hours (${formatDuration(amount * 3600)})`;
  const rows = [
    ['size', formatSize(rest.bytes)],
    [
      'holds',
      `${plural(rest.results, 'result')}, ${plural(rest.files, 'file')}, ${plural(rest.environments, 'environment')}, ${plural(rest.checkpoints, 'checkpoint')}, undeclared files of ${plural(rest.undeclared, 'step')}`,
    ],
    ['work held', hours(hoursHeld)],
    ['saved', `${hours(hoursSaved)}, by ${plural(rest.restores, 'restore')}`],
  ];
  const { calls, unpriced, dollars } = rest.spent;
  const spent = describeCalls({ ...rest.spent, dollars: unpriced === calls ? null : dollars });
  if (calls > 0) rows.push(['spent', unpriced > 0 ? `${spent}; ${unpriced} had no price` : spent]);
  if (args.flags.json) printJson({ ...rest, hours_held: hoursHeld, hours_saved: hoursSaved });
  else process.stdout.write(alignColumns(rows));
  return 0;
}

export async function check(args: Arguments): Promise<number> {
  const repair = (args.flags.fix ?? false) && !args.flags['dry-run'];
  const { checked, damage } = await cacheCheck(buildOptions(args), repair);
  const advice = repair ? 'They were removed.' : 'A build never uses them; --fix removes them.';
  const verdict = damage.length === 0 ? 'all intact.' : `${damage.length} damaged. ${advice}`;
  const lines = damage.map(({ path, problem }) => [relative('.', path), problem]);
  if (args.flags.json) printJson({ ok: damage.length === 0, checked, damage });
  else process.stdout.write(`${alignColumns(lines)}Checked ${plural(checked, 'file')}: ${verdict}\n`);
  return damage.length === 0 || repair ? 0 : 1;
}

export async function gc(args: Arguments): Promise<number> {
  const amount = (
    flag: 'max-size' | 'max-age',
    parse: typeof parseSize,
    example: string,
  ): number | undefined => {
    const text = args.flags[flag];
    const value = text === undefined ? undefined : parse(text);
    if (text !== undefined && value === undefined)
      throw usageError(`--${flag} cannot be "${text}"`, `Write it as ${example}.`);
    return value;
  };
  const maxBytes = amount('max-size', parseSize, '500M or 50G');
  const maxSeconds = amount('max-age', parseDuration, '12h or 30d');
  if (maxBytes === undefined && maxSeconds === undefined) {
    throw usageError(
      'gc needs to know how much to remove',
      'Pass --max-size 50G or --max-age 30d. With --max-size 0, only what the pipeline uses stays.',
    );
  }
  const dryRun = args.flags['dry-run'] ?? false;
  const { freedBytes, remainingBytes, ...removed } = await cacheGc(buildOptions(args), {
    maxBytes,
    maxSeconds,
    dryRun,
  });
  const what = `${plural(removed.results, 'result')}, ${plural(removed.files, 'file')}, ${plural(removed.environments, 'environment')}, ${plural(removed.checkpoints, 'checkpoint')} and the undeclared files of ${plural(removed.undeclared, 'step')}`;
  const over =
    maxBytes !== undefined && remainingBytes > maxBytes ? ', which is in use, locked or adopted' : '';
  if (args.flags.json)
    printJson({ dry_run: dryRun, ...removed, freed_bytes: freedBytes, remaining_bytes: remainingBytes });
  else
    process.stdout.write(
      `${dryRun ? 'Would remove' : 'Removed'} ${what} (${formatSize(freedBytes)}), leaving ${formatSize(remainingBytes)}${over}.\n`,
    );
  return 0;
}

/** The options of a build of `targets`, with its notices printed. */
function transferOptions({ flags }: Arguments, targets: readonly string[]): BuildOptions {
  const onEvent = (event: BuildEvent): void =>
    void (event.type === 'notice' && process.stderr.write(`cmbuild: ${event.message}\n`));
  return { ...buildOptions({ flags, words: targets }), onEvent };
}

function report(args: Arguments, done: string, moved: Moved): number {
  const lines = [
    `${done} ${plural(moved.results, 'result')}${moved.vouched > 0 ? `, ${moved.vouched} of them adopted or accepted` : ''}.`,
    moved.absent.length > 0 && `No result that is up to date: ${listSome(moved.absent, 5)}.`,
    moved.failed.length > 0 && `Failed: ${listSome(moved.failed, 5)}.`,
  ];
  if (args.flags.json) printJson(moved);
  else process.stdout.write(printable(`${lines.filter(Boolean).join('\n')}\n`));
  return moved.ok ? 0 : 1;
}

export async function pushResults(args: Arguments): Promise<number> {
  return report(args, 'Pushed', await push(transferOptions(args, args.words)));
}

export async function pullResults(args: Arguments): Promise<number> {
  return report(args, 'Pulled', await pull(transferOptions(args, args.words)));
}

export async function exportResults(args: Arguments): Promise<number> {
  const [file = '', ...targets] = args.words;
  if (!/\.(tar\.gz|tgz)$/.test(file))
    throw usageError(
      "cache export needs the archive's name first",
      'As in: cmbuild cache export results.tar.gz',
    );
  const moved = await exportArchive(transferOptions(args, targets), file, args.flags['with-inputs']);
  const listed = (heading: string, files: readonly string[]): string => {
    const lines = files.slice(0, FILES_SHOWN);
    if (files.length > FILES_SHOWN) lines.push(`and ${files.length - FILES_SHOWN} more, which --json lists`);
    return files.length === 0 ? '' : `cmbuild: ${[heading, ...lines].join('\n  ')}\n`;
  };
  process.stderr.write(
    printable(
      listed(
        'the archive holds these files of earlier steps, which whoever imports it needs to list the steps:',
        moved.for_planning,
      ) +
        listed(
          'these files are needed to rerun steps or make copies, and are left out. Name their targets or pass --with-inputs to include them:',
          moved.left_out,
        ) +
        listed(
          'the archive holds these replies of models, which may quote what the models were shown. The requests are not in it:',
          Object.entries(moved.replies).map(([target, count]) => `${target}: ${count}`),
        ) +
        listed(
          'the replies of these targets are left out, so a reader cannot replay them. Name a target to include its replies. If an older cmbuild built it, first replay it here with --force:',
          moved.replies_left_out,
        ),
    ),
  );
  return report(args, `Wrote ${file} (${formatSize(moved.bytes)}), with`, moved);
}

export async function importResults(args: Arguments): Promise<number> {
  const { results } = await importArchive(transferOptions(args, []), args.words[0] ?? '');
  return report(args, 'Imported', { ok: true, results, vouched: 0, absent: [], failed: [] });
}
