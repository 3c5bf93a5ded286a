// `cmbuild [target…]`.

import { build } from '../engine/build.js';
import { type Arguments, buildOptions, printJson } from './arguments.js';
import { interruption } from './interrupt.js';
import { Reporter } from './reporter.js';

export async function run(args: Arguments): Promise<number> {
  const options = buildOptions(args);
  const reporter = new Reporter(options, !args.flags.json);
  const report = await build({
    ...options,
    signal: interruption(),
    onEvent: (event) => reporter.hear(event),
  }).finally(() => reporter.stop());
  reporter.conclude(report);
  if (args.flags.json) printJson(options.dryRun ? { ...report, dry_run: true } : report);
  if (report.interrupted) return 130;
  return report.ok ? 0 : 1;
}
