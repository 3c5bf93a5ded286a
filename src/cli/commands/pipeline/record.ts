// `cmbuild record NAME -- COMMAND`: runs a command, and appends a target for it to the pipeline file.

import { fstatSync, readlinkSync } from 'node:fs';
import { relative } from 'node:path';
import type { BuildEvent } from '../../../engine/options-and-events.js';
import { blockOf } from '../../../operations/record/append-target.js';
import { record } from '../../../operations/record/record.js';
import { leavesFolder } from '../../../pipeline/glob.js';
import { statIfAny } from '../../../store/disk/signature.js';
import { locateProject, pipelineName, realPathOf } from '../../../store/project.js';
import { printable } from '../../../text/decode.js';
import { quoteIfNeeded } from '../../../text/shell-quote.js';
import { type Arguments, buildOptions, printJson } from '../../arguments.js';
import { interruptSignal } from '../../interrupt.js';

export async function run(args: Arguments): Promise<number> {
  const [name = '', ...words] = args.words;
  const say = (text: string): void => void process.stderr.write(printable(`${text}\n`));
  const onEvent = (event: BuildEvent): void =>
    event.type === 'notice' ? say(`cmbuild: ${event.message}`) : undefined;
  const options = { ...buildOptions(args), onEvent, signal: interruptSignal() };
  const project = locateProject(options);
  const redirections = args.flags.json ? [] : redirectionsInto(realPathOf(project.root));
  const command = [words.length === 1 ? words[0] : words.map(quoted).join(' '), ...redirections].join(' ');

  const { target, notes, notStored } = await record(options, name, command);
  if (args.flags.json)
    printJson({ ok: true, name, target, notes, stored: notStored === undefined, reason: notStored });
  say(`\nAdded to ${pipelineName(project)}:\n${blockOf(name, target).replace(/^(?=.)/gm, '  ')}`);
  for (const note of notes) say(`Note: ${note}.`);
  say(
    notStored === undefined
      ? 'Its result is stored, so the next build does not run it.'
      : `Its result is not stored: ${notStored}.\nThe next build runs it.`,
  );
  return 0;
}

/** An assignment keeps its name outside the quotes. */
function quoted(word: string): string {
  const [, name = '', value = word] = /^(\w+=)(.+)$/s.exec(word) ?? [];
  return name + quoteIfNeeded(value);
}

/** In `cmbuild record a -- sort < in.txt > out.txt`, the shell gives those files to cmbuild. They are meant for the command. */
function redirectionsInto(root: string): string[] {
  return ['<', '>'].flatMap((sign, descriptor) => {
    const link = `/proc/self/fd/${descriptor}`;
    const stats = statIfAny(link);
    const isMessagesToo = descriptor === 1 && stats?.ino === fstatSync(2).ino;
    const path = stats?.isFile() && !isMessagesToo ? relative(root, readlinkSync(link)) : '..';
    return leavesFolder(path)
      ? []
      : `${descriptor === 1 && stats?.size ? '>>' : sign} ${quoteIfNeeded(path)}`;
  });
}
