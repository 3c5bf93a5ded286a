// Resolving requirements to a lock: exact versions that are the same on every platform.

import type { Workspace } from '../../../src/index.js';
import { defaultPythonVersion, findInterpreter, isOldPython } from '../environments/interpreter.js';
import { requirementsFile } from '../environments/requirements-file.js';
import { sandboxedUv, uv, uvErrorMessage } from '../environments/uv.js';
import type { LockRequest } from './dated-lock.js';
import { type Lock, lockText } from './lock-file.js';

type Resolution = {
  readonly lock: string;
  /** Packages that could not be resolved, with the reason. */
  readonly left_out: Readonly<Record<string, string>>;
};

/** If no Python is given, it is chosen from the date, or with no date it is this machine's. */
export async function lockFor(
  wanted: Omit<LockRequest, 'python'> & { readonly python: string | undefined },
  workspace: Workspace,
): Promise<Resolution & { readonly notes: readonly string[] }> {
  const python = wanted.python ?? (wanted.day === undefined ? await defaultPythonVersion(workspace) : '3');
  if (wanted.day === undefined && !isOldPython(python))
    return { ...(await resolve({ ...wanted, python }, workspace)), notes: [] };
  return (await import('./dated-lock.js')).resolveDated({ ...wanted, python }, workspace);
}

/** Resolves to today's versions. The answer is cached, so the lock stays the same until --refresh. */
function resolve(wanted: Lock, workspace: Workspace): Promise<Resolution> {
  const { python, lenient, lines } = wanted;
  return workspace.ask({ ask: 'the versions of Python packages', python, lenient, lines }, async () => {
    const options = lines.filter((line) => line.startsWith('-'));
    const leftOut: Record<string, string> = {};
    let solved = await compile(lines, python, workspace);
    if ('failure' in solved && lenient) {
      const kept = [...options];
      solved = { pins: [] };
      for (const line of lines.filter((each) => !options.includes(each))) {
        const attempt = await compile([...kept, line], python, workspace);
        if ('failure' in attempt) leftOut[line] = attempt.failure;
        else {
          kept.push(line);
          solved = attempt;
        }
      }
    }
    if ('failure' in solved) throw new Error(solved.failure);
    return { lock: lockText({ python, lenient, lines: [...options, ...solved.pins] }), left_out: leftOut };
  });
}

async function compile(
  lines: readonly string[],
  python: string,
  workspace: Workspace,
): Promise<{ pins: string[] } | { failure: string }> {
  if (lines.length === 0) return { pins: [] };
  const { executable, folders } = await findInterpreter(python, workspace);
  const args = [
    'pip',
    'compile',
    '--universal',
    '--no-header',
    '--no-annotate',
    '--quiet',
    '--python',
    executable,
    '--python-version',
    python,
  ];
  const { text, env, forLock } = await requirementsFile(lines, workspace);
  workspace.write('build/wanted.txt', text);
  let attempt = await uv(workspace, [...args, '--no-build', `${workspace.folder}/build/wanted.txt`], env);
  if (
    attempt.exitCode !== 0 &&
    /usable wheels|--no-build|building.*is disabled/i.test(uvErrorMessage(attempt))
  ) {
    attempt = await sandboxedUv(workspace, [...args, 'wanted.txt'], folders, env);
  }
  if (attempt.exitCode !== 0) return { failure: uvErrorMessage(attempt) };
  return {
    pins: attempt.stdout
      .split('\n')
      .filter((line) => /^\w/.test(line))
      .map(forLock),
  };
}
