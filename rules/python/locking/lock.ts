// Resolving requirements to a lock: exact versions that are the same on every platform.

import { Fault, type Finished, type Workspace } from '../../../src/index.js';
import { defaultPythonVersion, findInterpreter, isOldPython } from '../environments/interpreter.js';
import { requirementsFile } from '../environments/requirements-file.js';
import { sandboxedUv, uv, uvErrorMessage } from '../environments/uv.js';
import { history } from '../history.js';
import type { LockRequest } from './dated-lock.js';
import { isPlaceholder, linesAtFault } from './frozen-lists.js';
import { type Lock, lockText } from './lock-file.js';

type Resolution = {
  readonly lock: string;
  /** Packages that could not be resolved, with the reason. */
  readonly left_out: Readonly<Record<string, string>>;
};

type Wanted = Omit<LockRequest, 'python'> & {
  readonly python: string | undefined;
  /** Leaves out what was uploaded after this time, as uv's `exclude-newer` does. */
  readonly before?: string | undefined;
  /** Lines of an earlier lock, whose versions are kept where they fit. The large libraries must then have wheels. */
  readonly keep?: readonly string[] | undefined;
};

/** If no Python is given, it is chosen from the date, or with no date it is this machine's. */
export async function lockFor(
  wanted: Wanted,
  workspace: Workspace,
): Promise<Resolution & { readonly notes: readonly string[] }> {
  // A lenient lock reports such a line among those that it left out.
  const lines = wanted.lenient ? wanted.lines : wanted.lines.filter((line) => !isPlaceholder(line));
  try {
    return await resolveForAnyDate({ ...wanted, lines }, workspace);
  } catch (error) {
    if (error instanceof Error && !(error instanceof Fault))
      error.message += linesAtFault(error.message, lines);
    throw error;
  }
}

async function resolveForAnyDate(wanted: Wanted, workspace: Workspace): ReturnType<typeof lockFor> {
  const python = wanted.python ?? (wanted.day === undefined ? await defaultPythonVersion(workspace) : '3');
  if (wanted.day === undefined && !isOldPython(python))
    return { ...(await resolve({ ...wanted, python }, workspace)), notes: [] };
  return (await import('./dated-lock.js')).resolveDated({ ...wanted, python }, workspace);
}

/** Resolves to today's versions. The answer is cached, so the lock stays the same until --refresh. */
function resolve(wanted: Lock & Pick<Wanted, 'before' | 'keep'>, workspace: Workspace): Promise<Resolution> {
  const { python, lenient, lines, before, keep } = wanted;
  const question = {
    ask: 'the versions of Python packages',
    python,
    lenient,
    lines,
    ...(before && { before }),
    ...(keep && { keep }),
  };
  return workspace.ask(question, async () => {
    const options = lines.filter((line) => line.startsWith('-'));
    const leftOut: Record<string, string> = {};
    let solved = await compile(lines, wanted, workspace);
    if ('failure' in solved && lenient) {
      const kept = [...options];
      solved = { pins: [] };
      for (const line of lines.filter((each) => !options.includes(each))) {
        const attempt = await compile([...kept, line], wanted, workspace);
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
  { python, before, keep }: Pick<Lock, 'python'> & Pick<Wanted, 'before' | 'keep'>,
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
    ...(before ? [`--exclude-newer=${before}`] : []),
  ];
  const { attempt, forLock } = await runResolver(args, lines, folders, workspace, keep);
  if (attempt.exitCode !== 0) return { failure: uvErrorMessage(attempt) };
  return {
    pins: attempt.stdout
      .split('\n')
      .filter((line) => /^\w/.test(line))
      .map(forLock),
  };
}

/**
 * Gives uv the lines as a file after `args`. It runs in the sandbox only if a package has to be built to be read.
 * `keep` are pins for `pip compile` to prefer.
 */
export async function runResolver(
  args: readonly string[],
  lines: readonly string[],
  expose: readonly string[],
  workspace: Workspace,
  keep?: readonly string[],
): Promise<{ attempt: Finished; forLock(line: string): string }> {
  const { text, env, forLock } = await requirementsFile(lines, workspace);
  workspace.write('build/wanted.txt', text);
  // uv prefers the pins that it finds in its output file.
  if (keep) workspace.write('build/kept.txt', keep.filter((line) => /^[\w.-]+==/.test(line)).join('\n'));
  const filesIn = (folder: string): string[] => [
    `${folder}wanted.txt`,
    ...(keep ? [`--output-file=${folder}kept.txt`] : []),
  ];
  let attempt = await uv(workspace, [...args, ...filesIn(`${workspace.folder}/build/`), '--no-build'], env);
  const needsBuild =
    attempt.exitCode !== 0 && /usable wheels|--no-build|building.*is disabled/i.test(uvErrorMessage(attempt));
  const neverBuilt = keep ? [...history().firstWheels.keys()].map((name) => `--only-binary=${name}`) : [];
  if (needsBuild)
    attempt = await sandboxedUv(workspace, [...args, ...filesIn(''), ...neverBuilt], expose, env);
  const isInFile = keep && attempt.exitCode === 0;
  return {
    attempt: isInFile ? { ...attempt, stdout: workspace.fs.read('build/kept.txt').toString() } : attempt,
    forLock,
  };
}
