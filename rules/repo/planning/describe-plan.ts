// A plan as text for a terminal.

import type { Plan, PlanStep } from '../records.js';

export function describePlan({ env, steps, reason, left_out = [] }: Plan): string {
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [heading, ...lines.map((line) => `  ${line}`)] : [];
  const lines = [
    ...(reason === undefined ? [] : [`There is no plan: ${reason}`]),
    ...section('Set-up:', [
      ...(env.python ? [`Python ${env.python}`] : []),
      ...(env.packages?.length ? [`install ${env.packages.join(', ')}`] : []),
      ...env.setup_commands,
    ]),
    ...section('Steps:', steps.map(describeStep)),
    ...section(
      'Left out:',
      left_out.map((each) => `${each.command}: ${each.reason}`),
    ),
  ];
  return `${lines.join('\n')}\n`;
}

export function describeStep({ commands, notebook, examples, document, working_dir }: PlanStep): string {
  if (notebook) return `the notebook ${notebook}`;
  if (examples) return `the Python examples in ${document ?? 'the plan'}`;
  return `${commands.join('; ')}${working_dir === '.' ? '' : ` (in ${working_dir})`}`;
}
