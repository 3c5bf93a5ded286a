// `cmbuild watch`.

import { messageOf } from '../../errors.js';
import { watch } from '../../operations/watch.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';
import { interruption } from '../interrupt.js';
import { Reporter } from '../terminal/reporter.js';

export async function run(args: Arguments): Promise<number> {
  const fresh = (): Reporter => new Reporter(options, !args.flags.json);
  const options = { ...buildOptions(args), signal: interruption() };
  let reporter = fresh();
  await watch(
    { ...options, onEvent: (event) => reporter.hear(event) },
    {
      begin: () => {
        reporter = fresh();
      },
      end: (outcome) => {
        reporter.stop();
        if ('error' in outcome) process.stderr.write(`${messageOf(outcome.error)}\n`);
        else reporter.conclude(outcome);
        if (args.flags.json)
          printJson(
            'error' in outcome ? { ok: false, errors: [{ message: messageOf(outcome.error) }] } : outcome,
          );
      },
      waiting: () => process.stderr.write('Watching for changes. Ctrl-C ends.\n'),
    },
  );
  return 130;
}
