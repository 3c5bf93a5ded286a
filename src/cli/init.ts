// `cmbuild init`.

import { writeStarter } from '../engine/starter.js';
import { usageError } from '../errors.js';
import { type Arguments, buildOptions, printJson } from './arguments.js';

export async function run(args: Arguments): Promise<number> {
  if (args.words.length > 0)
    throw usageError(
      'init takes no arguments',
      `For another folder, write: cmbuild -C ${args.words[0]} init`,
    );
  const message = await writeStarter(buildOptions(args));
  if (args.flags.json) printJson({ ok: true, message });
  else process.stdout.write(`${message}\n`);
  return 0;
}
