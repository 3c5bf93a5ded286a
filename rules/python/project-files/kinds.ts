// The kinds of environment that a pipeline can declare. The code that reads a file is loaded only for that file.

import { posix } from 'node:path';
import type {
  EnvironmentFiles,
  EnvironmentKind,
  LockedEnvironment,
  Value,
  Workspace,
} from '../../../src/index.js';
import { isCondaLine } from '../locking/frozen-lists.js';
import { VERSION_SCHEMA } from '../locking/lock-file.js';
import { DAY_SCHEMA } from '../locking/versions.js';
import type { Choices } from './virtual-lock.js';

const NAMES = { type: ['string', 'array'], items: { type: 'string' } };

/** `environment: { python, requirements }`. */
export const pythonEnvironment: EnvironmentKind = {
  fields: { python: VERSION_SCHEMA, requirements: NAMES, date: DAY_SCHEMA },
  fileFields: ['requirements'],

  async lock({ python, requirements = [], date }, project, workspace) {
    const { linesOf, readRequirements } = await import('./requirements.js');
    const isFile = typeof requirements === 'string';
    const written = isFile
      ? project.find(requirements).flatMap((file) => linesOf(project.text(file) ?? '', file))
      : linesOf(namesIn(requirements)?.join('\n') ?? '', 'requirements');
    if (isFile && written.some(({ text }) => isCondaLine(text) || text === '@EXPLICIT')) {
      if (date !== undefined)
        throw new Error(`${requirements} is a list of conda's, so \`date\` cannot apply to it`);
      return (await import('../conda/package-list.js')).lockCondaList(
        written,
        python?.toString(),
        project,
        workspace,
      );
    }
    const { lockRequirements } = await import('./virtual-lock.js');
    const wanted = { python: python?.toString(), day: date?.toString() };
    return lockRequirements(await readRequirements(written, project), wanted, workspace);
  },
};

/** `environment: FILE`, or `{ file, … }`. */
export const fileEnvironment: EnvironmentKind = {
  fields: {
    file: {
      type: 'string',
      title: 'environment.yml, pyproject.toml, uv.lock, pixi.lock, requirements.txt, or a Python script',
      pattern:
        '(\\.(ya?ml|txt|in|py|py\\.lock)|(^|/)((pyproject|pixi)\\.toml|(uv|pixi|requirements)\\.lock))$',
    },
    python: VERSION_SCHEMA,
    extras: NAMES,
    groups: NAMES,
    name: { type: 'string' },
    variant: { type: 'string' },
  },
  fileFields: ['file'],

  async lock(declaration, project, workspace) {
    const { file: pattern, python, extras, groups, name, variant } = declaration;
    if (typeof pattern !== 'string')
      throw new Error('it names no file. Add one, as in `file: pyproject.toml`');
    const allow = (...fields: string[]): void => {
      const other = Object.keys(declaration).find((field) => field !== 'file' && !fields.includes(field));
      if (other) throw new Error(`\`${other}\` does not apply to ${pattern}`);
    };
    if (/\.(txt|in)$|requirements\.lock$/.test(pattern)) {
      allow('python');
      return pythonEnvironment.lock({ requirements: pattern, ...(python && { python }) }, project, workspace);
    }
    const [file = '', second] = project.find(pattern);
    if (second !== undefined) throw new Error(`${pattern} names both ${file} and ${second}. Name one file`);
    const choices = {
      python: python?.toString(),
      extras: namesIn(extras),
      groups: namesIn(groups),
      name: name?.toString(),
      variant: variant?.toString(),
    };
    return lockFile(file, choices, allow, project, workspace);
  },
};

async function lockFile(
  file: string,
  choices: Choices,
  allow: (...fields: string[]) => void,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<LockedEnvironment> {
  const beside = (name: string): string => posix.join(posix.dirname(file), name);
  if (/\.ya?ml$/.test(file)) {
    allow();
    return (await import('../conda/environment-file.js')).lockEnvironmentFile(file, project, workspace);
  }
  const isPixiProject =
    file.endsWith('pyproject.toml') &&
    project.kind(beside('uv.lock')) !== 'file' &&
    /^\[+tool\.pixi\b/m.test(project.text(file) ?? '');
  if (isPixiProject || /pixi\.(lock|toml)$/.test(file)) {
    allow('name', 'variant');
    return (await import('../conda/pixi-lock.js')).lockFromPixi(beside('pixi.lock'), choices, project);
  }
  const { lockProject, lockScript } = await import('./pyproject.js');
  if (/\.py(\.lock)?$/.test(file)) {
    allow('python');
    return lockScript(file.replace(/\.lock$/, ''), choices, project, workspace);
  }
  allow('python', 'extras', 'groups');
  return lockProject(beside('pyproject.toml'), choices, project, workspace);
}

function namesIn(value: Value | undefined): string[] | undefined {
  return value === undefined ? undefined : [value].flat().map(String);
}
