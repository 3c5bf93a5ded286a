// `cmbuild serve`: starts the web server, and prints its address. With --save it writes the pages to a folder.

import { once } from 'node:events';
import { fchmodSync, fstatSync } from 'node:fs';
import { packServices } from '../../api/pack-registry.js';
import { usageError } from '../../errors.js';
import { folderOf, ignoredFilesNotice } from '../../operations/packs/pack-commands.js';
import { savePages } from '../../operations/save-pages.js';
import { parseDuration } from '../../text/units.js';
import { serve } from '../../web/server.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';
import { interruptSignal } from '../interrupt.js';

const DEFAULT_QUEUE = 20;

export async function run(args: Arguments): Promise<number> {
  const { host = '127.0.0.1', port, queue, json, save } = args.flags;
  if (save === '') throw usageError('--save needs a folder', 'Write it as --save report.');
  if (save !== undefined) {
    const path = await savePages(buildOptions(args), save);
    if (json) printJson({ ok: true, path });
    else process.stdout.write(`Wrote ${path}. Open it in a browser, or put its folder on any web server.\n`);
    return 0;
  }
  if (host === '') throw usageError('--host needs an address', 'Write it as --host 127.0.0.1.');
  const timeout = args.flags['job-timeout'];
  const jobSeconds = timeout === undefined ? undefined : parseDuration(timeout);
  if (timeout !== undefined && !jobSeconds)
    throw usageError(
      `--job-timeout needs a length of time, and not "${timeout}"`,
      'Write it as 90s, 30m or 2h.',
    );
  const interrupted = interruptSignal();
  const options = buildOptions(args);
  const services = await Promise.all((await packServices()).map(({ load }) => load()));
  const server = await serve(options, {
    host,
    port: port === undefined ? undefined : parseNumber(port, '--port', 0, 65_535),
    names: args.flags['allow-host'] ?? [],
    queue: queue === undefined ? DEFAULT_QUEUE : parseNumber(queue, '--queue', 1, 10_000),
    jobSeconds,
    services,
    flags: Object.fromEntries(
      Object.entries(args.flags).map(([name, value]) => [name, [value].flat().map(String)]),
    ),
  });
  const { url, token } = server;
  if (token) makeStdoutPrivate();
  if (json) printJson({ ok: true, url: token ? `${url}?token=${token}` : url, token });
  else process.stdout.write(`${url}?token=${token ?? '$CMBUILD_TOKEN'}\n`);
  process.stderr.write('Open that in a browser. It follows any build in this folder. Ctrl-C ends.\n');
  if (!server.isLocal)
    process.stderr.write(
      'warning: there is no TLS, so the token and the results cross the network unencrypted\n',
    );
  const unread = ignoredFilesNotice(
    options,
    services.flatMap((service) => service.unread(folderOf(options))),
  );
  if (unread) process.stderr.write(`For the token and for jobs, ${unread}\n`);
  if (!interrupted.aborted) await once(interrupted, 'abort');
  await server.close();
  return 130;
}

/** Under nohup or Slurm the token is printed to a file, which others can usually read. */
function makeStdoutPrivate(): void {
  const stats = fstatSync(1);
  if (!stats.isFile() || (stats.mode & 0o077) === 0) return;
  try {
    fchmodSync(1, stats.mode & 0o700);
  } catch {
    throw usageError(
      'the token would be printed to a file that others can read',
      'Print to a file of your own, or set CMBUILD_TOKEN, which is never printed.',
    );
  }
}

function parseNumber(text: string, flag: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw usageError(`${flag} needs a whole number from ${least} to ${most}, and not "${text}"`);
}
