// Runs a command that a pack supplies, such as `cmbuild revive`.

import { resolve } from 'node:path';
import type { PackCommand } from '../api/pack.js';
import {
  buildPackPipeline,
  folderOf,
  ignoredFilesNotice,
  keptFiles,
  ownProgram,
  writeUserFile,
} from '../operations/packs/pack-commands.js';
import { type Arguments, buildOptions } from './arguments.js';
import { buildWithProgress } from './commands/build.js';

export function run(name: string, command: PackCommand, args: Arguments): Promise<number> {
  return command.run({
    words: args.words,
    flags: args.flags,
    directory: resolve(args.flags.directory ?? '.'),
    ...folderOf(buildOptions(args)),
    kept: keptFiles(name, buildOptions(args)),
    print: (text) => void process.stdout.write(text),
    reportIgnoredFiles(things) {
      const notice = ignoredFilesNotice(buildOptions(args), things);
      if (notice) process.stderr.write(`${notice}\n`);
    },
    build: (pipeline, named) =>
      buildWithProgress(args, (options) => buildPackPipeline(name, pipeline, options, { named })),
    program: ownProgram(),
    writeFile: writeUserFile,
    async environmentOf(word) {
      const { openEnvironment } = await import('../operations/packs/open-environment.js');
      return openEnvironment(word, buildOptions(args), (work) => buildWithProgress(args, work, 'only work'));
    },
  });
}
