// `cmbuild doctor`: prints the checks of this machine and project.

import { runChecks } from '../../operations/doctor.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';

export async function run(args: Arguments): Promise<number> {
  const checks = await runChecks(buildOptions(args));
  const ok = checks.every((check) => check.ok);
  if (args.flags.json) printJson({ ok, checks });
  else {
    for (const check of checks) {
      process.stdout.write(
        `${check.ok ? 'ok  ' : 'FAIL'}  ${check.name.padEnd(9)} ${check.detail.replaceAll('\n', `\n${' '.repeat(16)}`)}\n`,
      );
    }
  }
  return ok ? 0 : 1;
}
