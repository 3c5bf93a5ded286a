// `cmbuild cache stats`, `check` and `gc`.

import { relative } from 'node:path';
import { cacheCheck, cacheGc, cacheStats } from '../engine/cache.js';
import { usageError } from '../errors.js';
import { alignColumns } from '../text/columns.js';
import { suggest } from '../text/suggest.js';
import { formatDuration, formatSize, parseDuration, parseSize, plural } from '../text/units.js';
import { type Arguments, buildOptions, printJson } from './arguments.js';

const ACTIONS: Readonly<Record<string, (args: Arguments) => Promise<number>>> = { stats, check, gc };

export function run(args: Arguments): Promise<number> {
  const [name = 'stats'] = args.words;
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action) throw usageError(`there is no command "cache ${name}"`, suggest(name, Object.keys(ACTIONS)));
  return action(args);
}

async function stats(args: Arguments): Promise<number> {
  const { hoursHeld, hoursSaved, ...rest } = cacheStats(buildOptions(args));
  const hours = (amount: number): string => `${amount.toFixed(2)} hours (${formatDuration(amount * 3600)})`;
  const rows = [
    ['size', formatSize(rest.bytes)],
    [
      'holds',
      `${plural(rest.results, 'result')}, ${plural(rest.files, 'file')}, ${plural(rest.environments, 'environment')}`,
    ],
    ['work held', hours(hoursHeld)],
    ['saved', `${hours(hoursSaved)}, by ${plural(rest.restores, 'restore')}`],
  ];
  if (args.flags.json) printJson({ ...rest, hours_held: hoursHeld, hours_saved: hoursSaved });
  else process.stdout.write(alignColumns(rows));
  return 0;
}

async function check(args: Arguments): Promise<number> {
  const repair = (args.flags.fix ?? false) && !args.flags['dry-run'];
  const { checked, damage } = await cacheCheck(buildOptions(args), repair);
  const advice = repair ? 'They were removed.' : 'A build never uses them; --fix removes them.';
  const verdict = damage.length === 0 ? 'all intact.' : `${damage.length} damaged. ${advice}`;
  const lines = damage.map(({ path, problem }) => [relative('.', path), problem]);
  if (args.flags.json) printJson({ ok: damage.length === 0, checked, damage });
  else process.stdout.write(`${alignColumns(lines)}Checked ${plural(checked, 'file')}: ${verdict}\n`);
  return damage.length === 0 || repair ? 0 : 1;
}

async function gc(args: Arguments): Promise<number> {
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
  const what = `${plural(removed.results, 'result')}, ${plural(removed.files, 'file')} and ${plural(removed.environments, 'environment')}`;
  const over =
    maxBytes !== undefined && remainingBytes > maxBytes ? ', which the pipeline or a running build uses' : '';
  if (args.flags.json)
    printJson({ dry_run: dryRun, ...removed, freed_bytes: freedBytes, remaining_bytes: remainingBytes });
  else
    process.stdout.write(
      `${dryRun ? 'Would remove' : 'Removed'} ${what} (${formatSize(freedBytes)}), leaving ${formatSize(remainingBytes)}${over}.\n`,
    );
  return 0;
}
