// Builds through the library, in the test's own process, and gives what the program would have given.

import { parseArgs } from 'node:util';

const START = process.cwd();
const COMMANDS =
  /^(adopt|build|cache|completion|doctor|graph|help|init|list|lock|log|revive|serve|verify|watch|why)$/;
const FLAGS = {
  jobs: { type: 'string', short: 'j' },
  'dry-run': { type: 'boolean', short: 'n' },
  'keep-going': { type: 'boolean', short: 'k' },
  set: { type: 'string', multiple: true },
  force: { type: 'boolean' },
  accept: { type: 'boolean' },
  refresh: { type: 'boolean' },
  offline: { type: 'boolean' },
  remote: { type: 'string' },
  'cache-dir': { type: 'string' },
  json: { type: 'boolean' },
};

/** The options of `build()` for these arguments, or undefined if only the program understands them. */
export function libraryOptions(args) {
  let parsed;
  try {
    parsed = parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch {
    return undefined;
  }
  const { jobs, json: _json, ...flags } = parsed.values;
  if (COMMANDS.test(parsed.positionals[0]) || !/^[1-9]\d*$/.test(jobs ?? '1')) return undefined;
  const camelCase = (name) => name.replace(/-(.)/g, (_dash, letter) => letter.toUpperCase());
  return {
    ...Object.fromEntries(Object.entries(flags).map(([name, value]) => [camelCase(name), value])),
    targets: parsed.positionals,
    jobs: jobs && Number(jobs),
  };
}

/** `stderr` has only the notices, the reasons of failed steps and the errors: no progress, logs or summary. */
export async function buildInProcess(project, options) {
  const { build } = await import('../../dist/src/library.js');
  const { describeProblem, PipelineError } = await import('../../dist/src/errors.js');
  let stderr = '';
  const onEvent = ({ type, message, step }) => {
    if (type === 'notice') stderr += `cmbuild: ${message}\n`;
    if (step?.status === 'failed') stderr += `FAILED ${step.id}: ${step.reason}\n`;
  };
  // No test reaches a Docker daemon but one that it names.
  process.env.DOCKER_HOST = `unix://${project.base}/no-daemon`;
  // Messages give paths from the current folder.
  process.chdir(project.dir);
  try {
    const report = await build({ ...options, directory: project.dir, onEvent });
    return { code: report.ok ? 0 : 1, stdout: JSON.stringify(report), stderr };
  } catch (error) {
    const isUsage = error instanceof PipelineError;
    stderr += `${isUsage ? error.problems.map(describeProblem).join('\n\n') : error.message}\n`;
    return { code: isUsage ? 2 : 1, stdout: '{ "ok": false }', stderr };
  } finally {
    process.chdir(START);
  }
}
