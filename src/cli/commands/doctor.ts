// `cmbuild doctor`: prints the checks of this machine and project, or with `--llm` those of its models.

import { usageError } from '../../errors.js';
import type { Finding } from '../../operations/doctor.js';
import type { ModelFinding } from '../../operations/doctor-models.js';
import { printable } from '../../text/decode.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';

export async function run(args: Arguments): Promise<number> {
  if (args.flags.llm) return runForModels(args);
  if (args.words.length > 0)
    throw usageError('doctor takes a name only with --llm', `Example: cmbuild doctor --llm ${args.words[0]}`);
  const checks = await (await import('../../operations/doctor.js')).runChecks(buildOptions(args));
  const ok = checks.every((check) => check.ok);
  if (args.flags.json) printJson({ ok, checks });
  else for (const check of checks) printFinding(check, 9);
  return ok ? 0 : 1;
}

async function runForModels(args: Arguments): Promise<number> {
  const { checkModels } = await import('../../operations/doctor-models.js');
  const { json } = args.flags;
  const checks: ModelFinding[] = [];
  const usage = await checkModels(args.words, buildOptions(args), {
    found(finding) {
      const isNew = finding.profile !== (checks.at(-1)?.profile ?? 'default');
      checks.push(finding);
      if (json) return;
      if (isNew) process.stdout.write(printable(`The profile "${finding.profile}":\n`));
      printFinding(finding, 11);
    },
    notify: (message) => process.stderr.write(`${printable(message)}\n`),
  });
  const ok = checks.every((check) => check.ok);
  if (json) printJson({ ok, checks, usage });
  else if (usage) {
    const { describeCalls } = await import('../terminal/reporter.js');
    const hint = usage.dollars === null ? ' Give the profile a `price` to see dollars.' : '';
    process.stdout.write(`Cost: ${describeCalls(usage)}.${hint}\n`);
  }
  return ok ? 0 : 1;
}

function printFinding({ ok, name, detail }: Finding, width: number): void {
  const text = printable(detail).replaceAll('\n', `\n${' '.repeat(width + 7)}`);
  process.stdout.write(`${ok ? 'ok  ' : 'FAIL'}  ${name.padEnd(width)} ${text}\n`);
}
