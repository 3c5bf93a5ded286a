// `cmbuild serve`.

import { once } from 'node:events';
import { packServices } from '../engine/commands.js';
import { usageError } from '../errors.js';
import { serve } from '../web/server.js';
import { type Arguments, buildOptions, printJson } from './arguments.js';
import { interruption } from './interrupt.js';

const QUEUE = 20;

export async function run(args: Arguments): Promise<number> {
  const { host = '127.0.0.1', port, queue, json } = args.flags;
  if (host === '') throw usageError('--host needs an address', 'Write it as --host 127.0.0.1.');
  const ending = interruption();
  const server = await serve(buildOptions(args), {
    host,
    port: port === undefined ? undefined : numberIn(port, '--port', 0, 65_535),
    names: args.flags['allow-host'] ?? [],
    queue: queue === undefined ? QUEUE : numberIn(queue, '--queue', 1, 10_000),
    services: await Promise.all((await packServices()).map(({ load }) => load())),
    flags: Object.fromEntries(
      Object.entries(args.flags).map(([name, value]) => [name, [value].flat().map(String)]),
    ),
  });
  if (json) printJson({ ok: true, url: server.url });
  else process.stdout.write(`${server.url}${server.needsToken ? '?token=$CMBUILD_TOKEN' : ''}\n`);
  process.stderr.write('Open that in a browser. It follows any build in this folder. Ctrl-C ends.\n');
  if (!ending.aborted) await once(ending, 'abort');
  await server.close();
  return 130;
}

function numberIn(text: string, flag: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw usageError(`${flag} needs a whole number from ${least} to ${most}, and not "${text}"`);
}
