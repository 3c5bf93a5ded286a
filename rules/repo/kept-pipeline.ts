// What worked of a plan, as a pipeline that the author can keep.

import { posix } from 'node:path';
import { stringify } from 'yaml';
import { quoted } from './commands.js';
import type { Log, Plan } from './records.js';
import { hasFailed, wasMade } from './scoring.js';

const HEADER = `# Runs this repository as it was seen to work, with the versions that it had. Put it in the root, and run cmbuild.
# Take out \`trusted: false\` to run it outside the sandbox.
`;

/** Undefined unless the set-up and some step worked, with nothing but pip. */
export function keptPipeline(plan: Plan, log: Log, pins: readonly string[]): string | undefined {
  const working = plan.steps.flatMap((step, index) => {
    const ran = log.step_logs[index];
    if (!ran || ran.commands.some(hasFailed)) return [];
    return { ...step, made: step.expected_artifacts.filter((path) => wasMade(ran, path)) };
  });
  const tools = pins.filter((pin) => /^(pip|setuptools|wheel)==/.test(pin));
  const script = [
    'root=$PWD',
    'python -m venv --without-pip /tmp/venv-$$',
    `printf '%s\\n' ${pins.join(' ')} > constraints.txt`,
    'export PIP_CONSTRAINT=$root/constraints.txt MPLBACKEND=Agg',
    // What the environment holds is put where the repository's own commands can add to it.
    'cp -r "$VIRTUAL_ENV"/lib/python*/site-packages /tmp/venv-$$/lib/python*/',
    'source /tmp/venv-$$/bin/activate',
    'pip() { python -m pip "$@"; }',
    'export PIP_NO_BUILD_ISOLATION=0',
    ...plan.env.setup_commands,
    ...working.flatMap(({ working_dir, commands }) => [`cd "$root"/${quoted(working_dir)}`, ...commands]),
  ].join('\n');
  if (
    working.length === 0 ||
    log.env_logs.some(hasFailed) ||
    tools.length === 0 ||
    /\$\{\{|\b(conda|mamba|micromamba) /.test(script)
  )
    return undefined;
  const out = working.flatMap(({ working_dir, made }) =>
    made.flatMap((path) =>
      working_dir === '.' || path.startsWith(`${working_dir}/`)
        ? path
        : [`${path}?`, `${posix.join(working_dir, path)}?`],
    ),
  );
  const target = {
    in: { source: ['.', '!pipeline.yaml'] },
    out: [...new Set(out)],
    trusted: false,
    network: true,
    run: `${script}\n`,
  };
  return (
    HEADER +
    stringify(
      { environment: { python: log.python, requirements: pins }, targets: { reproduce: target } },
      { lineWidth: 0 },
    )
  );
}
