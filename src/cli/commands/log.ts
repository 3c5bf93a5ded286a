// `cmbuild log`: prints steps' logs.

import { readLogs, type StepLog } from '../../operations/queries.js';
import { printable } from '../../text/decode.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';

const LABELS: Readonly<Record<StepLog['of'], string>> = {
  running: 'not finished',
  failure: 'failed',
  result: 'built',
  outdated: 'an earlier result',
  nothing: 'has not run',
};

export async function run(args: Arguments): Promise<number> {
  const logs = await readLogs(buildOptions(args));
  if (args.flags.json) printJson({ logs });
  for (const { id, of, text } of args.flags.json ? [] : logs) {
    const heading = `== ${id} (${LABELS[of]}${text === '' && of !== 'nothing' ? ', printed nothing' : ''})\n`;
    (logs.length > 1 ? process.stdout : process.stderr).write(printable(heading));
    process.stdout.write(printable(text === '' || text.endsWith('\n') ? text : `${text}\n`));
  }
  return logs.some((log) => log.of !== 'nothing') ? 0 : 1;
}
