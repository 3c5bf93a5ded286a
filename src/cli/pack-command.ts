// Runs a command that a pack supplies, such as `cmbuild revive`.

import type { PackCommand } from '../api/pack.js';
import { buildPackPipeline, folderAccess } from '../operations/packs/pack-commands.js';
import { type Arguments, buildOptions } from './arguments.js';
import { buildWithProgress } from './commands/build.js';

export function run(name: string, command: PackCommand, args: Arguments): Promise<number> {
  return command.run({
    words: args.words,
    flags: args.flags,
    ...folderAccess(name, buildOptions(args), (notice) => process.stderr.write(`${notice}\n`)),
    print: (text) => void process.stdout.write(text),
    build: (pipeline, named) =>
      buildWithProgress(args, (options) => buildPackPipeline(name, pipeline, options, { named })),
    async environmentOf(word) {
      const { openEnvironment } = await import('../operations/packs/open-environment.js');
      return openEnvironment(word, buildOptions(args), (work) => buildWithProgress(args, work, 'only work'));
    },
  });
}
