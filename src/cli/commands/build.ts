// `cmbuild [target…]`, and the progress and reporting that other commands which build share with it.

import { build } from '../../engine/build.js';
import type { BuildOptions, BuildReport } from '../../engine/options-and-events.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';
import { interruptSignal } from '../interrupt.js';
import { Prompts } from '../terminal/prompts.js';
import { Reporter } from '../terminal/reporter.js';

export function run(args: Arguments): Promise<number> {
  return buildAndReport(args, build);
}

/** Runs a build, prints its report for --json, and returns the exit status. */
export async function buildAndReport(
  args: Arguments,
  work: (options: BuildOptions) => Promise<BuildReport>,
): Promise<number> {
  const report = await buildWithProgress(args, work);
  if (args.flags.json) printJson(args.flags['dry-run'] ? { ...report, dry_run: true } : report);
  if (report.interrupted) return 130;
  return report.ok ? 0 : 1;
}

/** Runs a build with its progress and prompts on the terminal. Ctrl-C interrupts it. `only work` has no summary. */
export async function buildWithProgress(
  args: Arguments,
  work: (options: BuildOptions) => Promise<BuildReport>,
  shown: 'all' | 'only work' = 'all',
): Promise<BuildReport> {
  const options = buildOptions(args);
  const reporter = new Reporter(options, !args.flags.json);
  const prompts = new Prompts(reporter);
  const report = await work({
    ...options,
    signal: interruptSignal(),
    onEvent: (event) => reporter.onEvent(event),
    onPrompt: (step, question) => prompts.ask(step, question),
  }).finally(() => {
    prompts.close();
    reporter.stop();
  });
  if (shown === 'all') reporter.printSummary(report);
  return report;
}
