// `cmbuild watch`: builds again on every change.

import { messageOf } from '../../errors.js';
import { watch } from '../../operations/watch/watch.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';
import { interruptSignal } from '../interrupt.js';
import { Reporter } from '../terminal/reporter.js';

export async function run(args: Arguments): Promise<number> {
  const newReporter = (): Reporter => new Reporter(options, !args.flags.json);
  const options = { ...buildOptions(args), signal: interruptSignal() };
  let reporter = newReporter();
  await watch(
    { ...options, onEvent: (event) => reporter.onEvent(event) },
    {
      begin: () => {
        reporter = newReporter();
      },
      end: (outcome) => {
        reporter.stop();
        if ('error' in outcome) process.stderr.write(`${messageOf(outcome.error)}\n`);
        else reporter.printSummary(outcome);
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
