// `cmbuild init`: writes a first pipeline.

import { writeStarter } from '../../../operations/init.js';
import { type Arguments, buildOptions, printJson } from '../../arguments.js';

export async function run(args: Arguments): Promise<number> {
  const message = await writeStarter(buildOptions(args), args.words);
  if (args.flags.json) printJson({ ok: true, message });
  else process.stdout.write(`${message}\n`);
  return 0;
}
