// uv.lock, or the lock beside a script. uv says which of its packages are wanted, and nothing is resolved again.

import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import {
  type EnvironmentFiles,
  type LockedEnvironment,
  type Workspace,
  withoutLogins,
} from '../../../src/index.js';
import { findUv, uvErrorMessage } from '../environments/uv.js';
import { lockText } from '../locking/lock-file.js';
import { indexesIn, indexNameNote, indexNote } from '../locking/lock-notes.js';
import { parseRequirement } from '../locking/requirement.js';
import { satisfies } from '../locking/versions.js';
import { isTable, listAt, type Table, tableAt, textAt, tomlIn, valueAt } from './documents.js';
import { readLocalProject } from './local-project.js';
import { from } from './requirements.js';
import { type Choices, pythonFor, withLocalPackages } from './virtual-lock.js';

export interface UvProject {
  /** The pyproject.toml or script that the lock is for. */
  readonly file: string;
  readonly lockFile: string;
  /** What that file asks for. The lock has to hold it. */
  readonly requirements: readonly string[];
  /** The files that uv needs beside the lock, by their paths from its folder. The lock is among them. */
  readonly copies: Readonly<Record<string, string>>;
  /** Arguments of `uv export`. */
  readonly selection: readonly string[];
  /** The entries of `tool.uv.index`. */
  readonly indexes: readonly unknown[];
}

const PYPI = /^https:\/\/pypi\.org\/simple\/?$/;

export async function lockFromUv(
  { file, lockFile, requirements, copies, selection, indexes }: UvProject,
  choices: Choices,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<LockedEnvironment> {
  const lock = tomlIn(project.text(lockFile) ?? '', lockFile);
  const remedy = `Run \`uv lock${file.endsWith('.py') ? ` --script ${file}` : ''}\``;
  if (lock.version === undefined) throw new Error(`${lockFile} is not a lock of uv's. ${remedy}`);
  const unmet = requirements.find((line) => !isLocked(line, lock));
  if (unmet)
    throw new Error(withoutLogins(`${lockFile} is out of date: ${file} asks for "${unmet}". ${remedy}`));

  // uv's versions may spell a marker differently, so its answer is kept, and saved in cmbuild.lock.
  const digest = createHash('sha256').update(JSON.stringify(lock)).digest('hex');
  const exported = await workspace.ask({ ask: 'the packages of a uv lock', digest, selection }, async () => {
    for (const [path, text] of Object.entries(copies))
      workspace.write(`project/${path}`, withoutLogins(text));
    // The user's settings, such as UV_NO_DEV, must not change the answer.
    const finished = await workspace.run({
      argv: [
        await findUv(workspace),
        'export',
        '--no-config',
        '--offline',
        '--frozen',
        '--format=pylock.toml',
        ...selection,
      ],
      cwd: 'project',
      env: { NO_COLOR: '1' },
      passEnv: ['XDG_*', 'UV_CACHE_DIR'],
      onHost: true,
    });
    if (finished.exitCode !== 0) throw new Error(`${lockFile}: ${uvErrorMessage(finished)}`);
    const packages = listAt(tomlIn(finished.stdout, lockFile), 'packages').filter(isTable);
    const isLocal = (each: Table): boolean => each.directory !== undefined;
    return {
      locals: packages.filter(isLocal).map(({ name }) => String(name)),
      lines: packages.flatMap((each) => (isLocal(each) ? [] : pinOf(each, lockFile))).map(withoutLogins),
    };
  });

  const folders = exported.locals.map((name) => {
    const source = tableAt(
      listAt(lock, 'package').find((each) => textAt(each, 'name') === name),
      'source',
    );
    return from(posix.dirname(lockFile), textAt(source, 'editable') ?? textAt(source, 'directory') ?? '.');
  });
  const locals = await Promise.all(folders.map((folder) => readLocalProject(folder, project)));
  const python = await pythonFor(
    lockFile,
    textAt(lock, 'requires-python') ?? '',
    choices,
    project,
    workspace,
  );
  const used = new Set(indexesIn(exported.lines.join('\n')).values());
  const names = [...used].flatMap((address) => {
    const bare = (text: string): string => withoutLogins(text).replace(/\/+$/, '');
    const name = textAt(
      indexes.find((each) => bare(textAt(each, 'url') ?? '') === bare(address)),
      'name',
    );
    return name === undefined ? [] : indexNameNote(address, name);
  });
  return withLocalPackages(
    lockText({ python, lenient: false, lines: [...names, ...exported.lines] }),
    locals,
  );
}

/** A version is not compared where a marker or an override may excuse it. */
function isLocked(line: string, lock: Table): boolean {
  const wanted = parseRequirement(line.replace(/ *@[^;]*/, ''));
  if (!wanted) return true;
  const isNamed = (each: unknown): boolean => textAt(each, 'name') === wanted.name;
  if (
    listAt(lock, 'manifest', 'overrides').some(isNamed) ||
    listAt(lock, 'manifest', 'excludes').includes(wanted.name)
  )
    return true;
  const packages = listAt(lock, 'package');
  const recorded = packages.flatMap((each) => [
    ...listAt(each, 'metadata', 'requires-dist'),
    ...Object.values(tableAt(each, 'metadata', 'requires-dev')).flat(),
  ]);
  if (wanted.marker)
    return [...packages, ...recorded, ...listAt(lock, 'manifest', 'requirements')].some(isNamed);
  return packages.filter(isNamed).some((each) => {
    const version = textAt(each, 'version');
    return (
      !version || valueAt(each, 'source', 'registry') === undefined || satisfies(version, wanted.specifier)
    );
  });
}

/** The lines for a package of pylock.toml, the format of PEP 751. */
function pinOf(entry: Table, lockFile: string): string[] {
  const { name, version, marker, index } = entry;
  const condition = marker === undefined ? '' : ` ; ${marker}`;
  const [vcs, archive] = [tableAt(entry, 'vcs'), tableAt(entry, 'archive')];
  const hash = textAt(archive, 'hashes', 'sha256');
  const subdirectory = vcs.subdirectory ?? archive.subdirectory;
  const parts = [
    ...(hash ? [`sha256=${hash}`] : []),
    ...(subdirectory ? [`subdirectory=${subdirectory}`] : []),
  ];
  const address = vcs.url ? `git+${vcs.url}@${vcs['commit-id']}` : archive.url;
  if (address) return [`${name} @ ${address}${parts.length > 0 ? `#${parts.join('&')}` : ''}${condition}`];
  if (typeof index !== 'string' || !/^https?:/.test(index))
    throw new Error(
      `${lockFile} takes ${name} from a file on this machine, which cannot be locked. Give its address or its folder of sources, or use \`environment: active\``,
    );
  const pin = `${name}==${version}${condition}`;
  return PYPI.test(index) ? [pin] : [indexNote(pin, index), pin];
}
