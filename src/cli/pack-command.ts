// A command that a pack supplies, such as `cmbuild revive`.

import { resolve } from 'node:path';
import { buildGiven, folderOf, type PackCommand, unreadNotice } from '../operations/pack-commands.js';
import { buildOptions, parseArguments } from './arguments.js';
import { showing } from './commands/build.js';

export async function run(command: PackCommand, argv: readonly string[]): Promise<number> {
  const args = await parseArguments(argv, command.flags);
  const [name = '', ...words] = args.words;
  if (args.flags.help) {
    process.stdout.write(command.help);
    return 0;
  }
  return command.run({
    words,
    flags: args.flags,
    directory: resolve(args.flags.directory ?? '.'),
    ...folderOf(buildOptions(args)),
    noteUnread(things) {
      const notice = unreadNotice(buildOptions(args), things);
      if (notice) process.stderr.write(`${notice}\n`);
    },
    build: (pipeline) => showing(args, (options) => buildGiven(name, pipeline, options)),
  });
}
