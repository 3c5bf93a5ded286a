// `cmbuild [target…]`.

import { build } from '../../engine/build.js';
import type { BuildOptions, BuildReport } from '../../engine/options-and-events.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';
import { interruption } from '../interrupt.js';
import { Prompts } from '../terminal/prompts.js';
import { Reporter } from '../terminal/reporter.js';

export function run(args: Arguments): Promise<number> {
  return building(args, build);
}

/** Gives the exit status. */
export async function building(
  args: Arguments,
  work: (options: BuildOptions) => Promise<BuildReport>,
): Promise<number> {
  const report = await showing(args, work);
  if (args.flags.json) printJson(args.flags['dry-run'] ? { ...report, dry_run: true } : report);
  if (report.interrupted) return 130;
  return report.ok ? 0 : 1;
}

/** Does a build with its progress on the terminal, and Ctrl-C to end it. */
export async function showing(
  args: Arguments,
  work: (options: BuildOptions) => Promise<BuildReport>,
): Promise<BuildReport> {
  const options = buildOptions(args);
  const reporter = new Reporter(options, !args.flags.json);
  const prompts = new Prompts(reporter);
  const report = await work({
    ...options,
    signal: interruption(),
    onEvent: (event) => reporter.hear(event),
    onPrompt: (step, question) => prompts.put(step, question),
  }).finally(() => {
    prompts.close();
    reporter.stop();
  });
  reporter.conclude(report);
  return report;
}
