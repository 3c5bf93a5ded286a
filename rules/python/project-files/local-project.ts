// One of the user's own packages, such as `-e .`: its name, its requirements, and where its code is.
// Nothing is built. Steps get copies of the code as inputs, so an edit to it changes their keys.

import { posix } from 'node:path';
import type { EnvironmentFiles, LockedEnvironment } from '../../../src/index.js';
import { NOT_A_PACKAGE } from '../environments/active.js';
import type { LocalPackage } from '../locking/lock-notes.js';
import { parseRequirement } from '../locking/requirement.js';
import { normalVersion } from '../locking/versions.js';
import { canonicalName } from '../package-name.js';
import { listAt, type Table, tableAt, textAt, textsAt, tomlIn, valueAt } from './documents.js';
import { COMPUTED, setupArguments } from './setup-files.js';

export interface LocalProject extends LocalPackage {
  /** Its top-level packages and modules. */
  readonly sources: readonly string[];
  /** Its own requirements, or those of one extra. */
  requires(extra?: string): string[];
}

const COMPILING_BACKEND = /^(maturin|mesonpy|scikit_build_core|py_build_cmake)/;

export function isProject(folder: string, project: EnvironmentFiles): boolean {
  return ['pyproject.toml', 'setup.py', 'setup.cfg'].some(
    (name) => project.kind(posix.join(folder, name)) === 'file',
  );
}

export async function readLocalProject(folder: string, project: EnvironmentFiles): Promise<LocalProject> {
  const path = posix.join(folder, 'pyproject.toml');
  if (!isProject(folder, project))
    throw new Error(`the package in ${folder} has no pyproject.toml or setup.py`);
  const settings = tomlIn(project.text(path) ?? '', path);
  const setup = await setupArguments(folder, project);
  const field = (name: string): string | undefined =>
    textAt(settings, 'project', name) ?? textAt(settings, 'tool', 'poetry', name) ?? textAt(setup, name);
  const name = canonicalName(field('name')?.replace(/[^\w.-]+/g, '-') ?? 'project');
  const isCompiled =
    COMPILING_BACKEND.test(textAt(settings, 'build-system', 'build-backend') ?? '') ||
    [...listAt(setup, 'ext_modules'), ...listAt(settings, 'tool', 'setuptools', 'ext-modules')].length > 0;
  if (isCompiled)
    throw new Error(
      `your package ${name} has parts to compile, which cmbuild does not build. Install it yourself, and use \`environment: active\``,
    );
  return {
    name,
    version: normalVersion(field('version') ?? '') ?? '0',
    entryPoints: entryPointsOf(settings, setup),
    sources: sourcesOf(folder, name, settings, setup, project),
    requires: (extra) => requirementsOf({ folder, name, settings, setup }, extra, project),
  };
}

export function sourcesOfAll(locals: readonly LocalProject[]): NonNullable<LockedEnvironment['sources']> {
  return { paths: locals.flatMap(({ sources }) => sources).sort(), searchVariable: 'PYTHONPATH' };
}

/** Replaces each line that names a local package by what that package needs, so that no index is asked for it. */
export function withoutLocal(lines: readonly string[], locals: readonly LocalProject[]): string[] {
  const pending = new Set(lines);
  const kept: string[] = [];
  for (const line of pending) {
    const wanted = parseRequirement(line.replace(/ *@.*/, ''));
    const local = locals.find(({ name }) => name === wanted?.name);
    if (!local) kept.push(line);
    for (const extra of [undefined, ...(wanted?.extras ?? [])])
      for (const needed of local?.requires(extra) ?? []) pending.add(needed);
  }
  return kept;
}

export function requirementsOf(
  { folder, name, settings, setup }: { folder: string; name: string; settings: Table; setup: Table },
  extra: string | undefined,
  project: EnvironmentFiles,
): string[] {
  const linesOf = (file: string): string[] =>
    (project.text(posix.join(folder, file)) ?? '').split(/\r\n?|\n/);
  const dynamic = tableAt(settings, 'tool', 'setuptools', 'dynamic');
  if (extra !== undefined) {
    const all = {
      ...tableAt(setup, 'extras_require'),
      ...tableAt(dynamic, 'optional-dependencies'),
      ...tableAt(settings, 'project', 'optional-dependencies'),
    };
    const key = Object.keys(all).find((each) => canonicalName(each) === canonicalName(extra));
    if (key === undefined || all[key] === COMPUTED)
      throw new Error(`your package ${name} lists no extra "${extra}"`);
    return [...textsAt(all, key), ...textsAt(all, key, 'file').flatMap(linesOf)];
  }
  const listed = [
    ...textsAt(settings, 'project', 'dependencies'),
    ...textsAt(dynamic, 'dependencies', 'file').flatMap(linesOf),
    ...textsAt(setup, 'install_requires'),
  ];
  const isUnread =
    setup.install_requires === COMPUTED ||
    textsAt(settings, 'project', 'dynamic').includes('dependencies') ||
    valueAt(settings, 'tool', 'poetry', 'dependencies') !== undefined;
  if (listed.length > 0 || !isUnread) return listed;
  const setupText = [...linesOf('setup.py'), ...linesOf('setup.cfg'), ...linesOf('pyproject.toml')].join();
  if (setupText.includes('requirements.txt'))
    return linesOf('requirements.txt').filter((line) => !/^[-.]/.test(line));
  project.notify(
    `cmbuild cannot read which packages ${name} needs, so it installs only those that the environment lists`,
  );
  return [];
}

function entryPointsOf(settings: Table, setup: Table): LocalPackage['entryPoints'] {
  const groups = {
    ...tableAt(settings, 'project', 'entry-points'),
    console_scripts: {
      ...tableAt(settings, 'tool', 'poetry', 'scripts'),
      ...tableAt(settings, 'project', 'scripts'),
    },
    gui_scripts: tableAt(settings, 'project', 'gui-scripts'),
  };
  const declared = Object.keys(groups).flatMap((group) =>
    Object.keys(tableAt(groups, group)).map(
      (name) => [group, name, textAt(groups, group, name) ?? ''] as const,
    ),
  );
  const older = Object.keys(tableAt(setup, 'entry_points')).flatMap((group) =>
    textsAt(setup, 'entry_points', group).map((line) => {
      const [name = '', target = ''] = line.split('=').map((part) => part.trim());
      return [group, name, target] as const;
    }),
  );
  return [...declared, ...older].filter(([, , target]) => target !== '').sort();
}

/** A package that this misses cannot be imported by a step, so it never gives a stale result. */
function sourcesOf(
  folder: string,
  name: string,
  settings: Table,
  setup: Table,
  project: EnvironmentFiles,
): string[] {
  const tool = tableAt(settings, 'tool');
  const at = (...parts: string[]): string => posix.join(folder, ...parts);
  const exists = (path: string): boolean => project.kind(path) !== 'absent';
  const isPackage = (path: string): boolean => project.kind(`${path}/__init__.py`) === 'file';
  const configured = [
    textAt(tool, 'setuptools', 'package-dir', ''),
    textAt(setup, 'package_dir', ''),
    textAt(tool, 'uv', 'build-backend', 'module-root'),
    textAt(tool, 'pdm', 'build', 'package-dir'),
    ...textsAt(tool, 'setuptools', 'packages', 'find', 'where'),
    ...textsAt(setup, 'where'),
  ].flatMap((root) => root ?? []);
  const usual = exists(at('src')) && !isPackage(at('src')) ? 'src' : '.';
  const roots = [...new Set(configured.length > 0 ? configured : [usual, '.'])].map((root) => at(root));

  const modules = [
    name.replaceAll('-', '_'),
    ...['packages', 'py-modules'].flatMap((field) => textsAt(tool, 'setuptools', field)),
    ...['packages', 'py_modules'].flatMap((field) => textsAt(setup, field)),
    ...textsAt(tool, 'setuptools', 'packages', 'find', 'include'),
    ...textsAt(tool, 'uv', 'build-backend', 'module-name'),
    ...textsAt(tool, 'flit', 'module', 'name'),
  ].flatMap((module) => /^\w+/.exec(module)?.[0] ?? []);
  const paths = [
    ...textsAt(tool, 'hatch', 'build', 'targets', 'wheel', 'packages'),
    ...textsAt(tool, 'hatch', 'build', 'packages'),
    ...listAt(tool, 'poetry', 'packages').map((each) =>
      posix.join(textAt(each, 'from') ?? '', /^\w*/.exec(textAt(each, 'include') ?? '')?.[0] ?? ''),
    ),
  ].filter((path) => posix.join(path, '.') !== '.');

  const found = roots.flatMap((root) =>
    project.names(root).flatMap((entry) => {
      const path = posix.join(root, entry);
      const isCode =
        /^\w+\.py$/.test(entry) || (/^(?!__)\w+$/.test(entry) && project.kind(path) === 'folder');
      // The project's own folder also holds its scripts, data and results, so only its packages count.
      const counts =
        root !== at('.') ||
        modules.includes(entry.replace(/\.py$/, '')) ||
        (!NOT_A_PACKAGE.test(entry) && isCode && isPackage(path));
      return isCode && counts ? path : [];
    }),
  );
  return [...new Set([...paths.map((path) => at(path, '.')).filter(exists), ...found])];
}
