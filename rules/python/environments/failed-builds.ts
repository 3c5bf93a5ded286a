// The packages of a lenient lock that did not build. The environment keeps the reasons, for its users to report.

import type { Workspace } from '../../../src/index.js';
import { objectIn } from '../../lib/loose-values.js';

const FILE = 'failed-builds.json';
const PRINT = `import os, sys
path = os.path.join(sys.prefix, "${FILE}")
if os.path.exists(path): print(open(path).read())`;

/** `reasons` are by package, and `prefix` is the environment's folder. */
export function keepFailedBuilds(
  reasons: ReadonlyMap<string, string>,
  prefix: string,
  workspace: Workspace,
): void {
  for (const [name, reason] of reasons) workspace.log(`left out ${name}: ${reason}`);
  const { fs } = workspace;
  const path = `${prefix}/${FILE}`;
  const earlier = fs.stat(path) && objectIn(fs.read(path).toString());
  if (reasons.size > 0) fs.write(path, JSON.stringify({ ...earlier, ...Object.fromEntries(reasons) }));
}

/** The reasons by package, from within an environment. */
export async function failedBuildsIn(environment: Pick<Workspace, 'run'>): Promise<Map<string, string>> {
  const { stdout } = await environment.run({
    argv: ['python', '-c', PRINT],
    sandbox: { folder: 'versions' },
  });
  return new Map(Object.entries(objectIn(stdout) ?? {}).map(([name, reason]) => [name, String(reason)]));
}

/** The line of a failed build's output that names the cause, without this machine's paths. */
export function causeOfFailedBuild(output: string): string {
  const lines = output.split('\n').map((line) => line.replace(/[×╰─▶├│]/g, ' ').trim());
  const last = (pattern: RegExp): string | undefined => lines.findLast((line) => pattern.test(line));
  const cause =
    lines.find((line) => /\b(fatal )?error: /.test(line) && /\.(c|cc|cpp|h|hpp|f|f90):\d/.test(line)) ??
    last(/^[\w.]*(Error|Exception): \S/) ??
    last(/^(error|cause)\b/i) ??
    last(/\S/) ??
    'no reason given';
  return cause.replace(/(?<![\w.:/])\/[^\s'"`:]*\//g, '').slice(0, 300);
}
