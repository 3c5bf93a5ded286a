// Writes the steps of a plan that succeeded as a cmbuild pipeline, for the repository's author to use.

import { posix } from 'node:path';
import { stringify } from 'yaml';
import { quoteIfNeeded, quoteWord, readPackFile } from '../../../src/index.js';
import type { Plan, PlanStep, RunLog } from '../records.js';
import { hasFailed } from '../scoring/default-scoring.js';
import { forLockedEnvironment, LOCKED_INSTALLS } from './locked-commands.js';

const HEADER = `# Runs this repository as it was seen to work, with the versions that it had. Put it in the root, and run cmbuild.
# Take out \`trusted: false\` to run it outside the sandbox.
`;

/**
 * Undefined unless the set-up and at least one step succeeded without conda, on Python 3.6 or later. `freeze` gives the installed
 * versions.
 */
export async function exportPipeline(
  plan: Plan,
  log: RunLog,
  freeze: () => Promise<string[]>,
): Promise<string | undefined> {
  const working = plan.steps.filter(
    (_step, index) => log.step_logs[index]?.commands.some(hasFailed) === false,
  );
  const work = [
    ...plan.env.setup_commands.map(forLockedEnvironment),
    ...(working.some(({ notebook }) => notebook)
      ? ['python -m pip install --quiet --constraint "$work/pins.txt" nbconvert']
      : []),
    'touch "$work/began"',
    ...working.flatMap((step) => [
      `cd "$work"/${quoteIfNeeded(posix.join('repo', step.working_dir))}`,
      ...commandsFor(step),
    ]),
  ].join('\n');
  const isSupported =
    /^3\.([6-9]|\d\d)/.test(log.python ?? '') && !/\$\{\{|\b(conda|mamba|micromamba) /.test(work);
  if (working.length === 0 || log.env_logs.some(hasFailed) || !isSupported) return undefined;
  const pins = await freeze();
  const script = [
    'root=$PWD work=$(mktemp -d)',
    'cp -r . "$work/repo" && cd "$work/repo" && chmod -R u+w .',
    'python -m venv "$work/venv" && source "$work/venv/bin/activate"',
    `printf '%s\\n' ${pins.join(' ')} > "$work/pins.txt"`,
    'pip install --quiet --no-deps -r "$work/pins.txt"',
    'export MPLBACKEND=Agg',
    readPackFile(LOCKED_INSTALLS).trim(),
    work,
    'cd "$work/repo" && mkdir "$root/reproduced"',
    `find . -type f -newer "$work/began" ! -path '*/.*' ! -name '*.pyc' -exec cp --parents -t "$root/reproduced" {} +`,
  ].join('\n');
  const target = {
    in: { source: ['.', '!pipeline.yaml'] },
    out: ['reproduced'],
    trusted: false,
    network: true,
    run: `${script}\n`,
  };
  return (
    HEADER +
    stringify({ environment: { python: log.python }, targets: { reproduce: target } }, { lineWidth: 0 })
  );
}

function commandsFor({ commands, notebook, examples }: PlanStep): string[] {
  const options =
    '--to notebook --execute --inplace --ExecutePreprocessor.kernel_name=python3 --ExecutePreprocessor.timeout=-1';
  if (notebook) return [`python -m nbconvert ${options} "$work"/${quoteIfNeeded(`repo/${notebook}`)}`];
  if (examples) return [`python -m IPython -c ${quoteWord(examples.map(({ code }) => code).join('\n'))}`];
  return commands.map(forLockedEnvironment);
}
