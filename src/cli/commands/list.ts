// `cmbuild list`: prints the state of targets or steps.

import { StepStates } from '../../engine/status/step-states.js';
import { idOf, type Step, UNLISTED } from '../../engine/step.js';
import { Logs } from '../../engine/stored/step-logs.js';
import { dryRun, dryRunPackSteps } from '../../operations/queries.js';
import { locateProject } from '../../store/project.js';
import { alignColumns } from '../../text/columns.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';

export async function run(args: Arguments): Promise<number> {
  const ofPack = await dryRunPackSteps(buildOptions(args));
  const stepStates = new StepStates(
    new Logs(ofPack[0]?.sources.project ?? locateProject(buildOptions(args))),
  );
  if (ofPack.length > 0)
    return listSteps(
      ofPack.flatMap(({ goals }) => [...goals]),
      stepStates,
      args,
    );
  const { pipeline, steps, goals } = await dryRun(buildOptions(args), true);
  if (args.words.length > 0) return listSteps([...goals], stepStates, args);

  const targets = [...pipeline.targets.values()].map((target) => {
    const own = steps.filter((step) => step.target === target);
    const listed = own.filter((step) => step.item !== UNLISTED);
    const states: Record<string, number> = {};
    for (const step of listed) {
      const { state } = stepStates.of(step);
      states[state] = (states[state] ?? 0) + 1;
    }
    return {
      name: target.name,
      description: target.description ?? null,
      default: pipeline.defaults.includes(target.name),
      dimensions: target.dimensions.map((dimension) => dimension.name),
      steps: listed.length === own.length ? own.length : null,
      states,
    };
  });
  if (args.flags.json) {
    printJson({ targets });
    return 0;
  }
  const rows = targets.map(({ name, description, dimensions, steps: count, states, default: isDefault }) => [
    isDefault ? `${name} *` : name,
    dimensions.join(', '),
    count === null
      ? 'items not known yet'
      : Object.entries(states)
          .map(([state, n]) => `${n} ${state}`)
          .join(', '),
    description ?? '',
  ]);
  process.stdout.write(
    `${alignColumns([['TARGET', 'FOR EACH', 'STEPS', 'DESCRIPTION'], ...rows])}* built by default\n`,
  );
  return 0;
}

function listSteps(steps: readonly Step[], states: StepStates, args: Arguments): number {
  const rows = steps.map((step) => {
    const { state, reason } = states.of(step);
    return { id: idOf(step), state, reason };
  });
  if (args.flags.json) printJson({ steps: rows });
  else
    process.stdout.write(
      alignColumns(rows.map(({ id, state, reason }) => [id, state, reason.split('\n')[0] ?? ''])),
    );
  return 0;
}
