// pyproject.toml, and a script's PEP 723 block. Each is read through uv's lock if it has one, and else resolved.

import { posix } from 'node:path';
import { stringify } from 'smol-toml';
import type { EnvironmentFiles, LockedEnvironment, Workspace } from '../../../src/index.js';
import { parseRequirement } from '../locking/requirement.js';
import { canonicalName } from '../package-name.js';
import {
  isTable,
  listAt,
  requiredText,
  type Table,
  tableAt,
  textAt,
  textsAt,
  tomlIn,
  valueAt,
} from './documents.js';
import { requirementsOf } from './local-project.js';
import { readRequirements } from './requirements.js';
import { lockFromUv } from './uv-lock.js';
import { type Choices, lockRequirements, pythonFor } from './virtual-lock.js';

/** Settings under `tool.uv` that change what is resolved, and that only `uv lock` follows. */
const FOR_UV_LOCK =
  /^(workspace|(override|constraint|exclude)-dependencies|dependency-metadata|exclude-newer-package|resolution|prerelease|index-strategy|no-index|(extra-)?index-url|find-links)$/;
const SCRIPT_BLOCK = /^# \/\/\/ script[ \t]*\n((?:#(?: .*)?\n)*)# \/\/\/[ \t]*$/m;

export async function lockProject(
  file: string,
  choices: Choices,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<LockedEnvironment> {
  const folder = posix.dirname(file);
  const text = requiredText(project, file, 'It belongs beside uv.lock');
  const settings = tomlIn(text, file);
  const name = textAt(settings, 'project', 'name');
  const defaults = valueAt(settings, 'tool', 'uv', 'default-groups');
  const known = groupsOf(settings);
  const usual =
    defaults === 'all' ? [...known.keys()] : defaults ? textsAt(defaults) : known.has('dev') ? ['dev'] : [];
  const groups = [...(choices.groups ?? usual)].map(canonicalName).sort();
  const extras = [...(choices.extras ?? [])].map(canonicalName).sort();
  const described = { folder, name: name ?? file, settings, setup: {} };
  const grouped = groups.flatMap((group) => groupLines(group, known, file, []));
  const own = (): string[] =>
    [undefined, ...extras].flatMap((extra) => requirementsOf(described, extra, project));

  const root = workspaceRoot(folder, name, project);
  if (root !== undefined) {
    const member = posix.relative(root, folder);
    const read = (path: string): string => project.text(posix.join(root, path)) ?? '';
    const copies = Object.fromEntries(
      ['uv.lock', 'pyproject.toml', posix.join(member, 'pyproject.toml')].map((path) => [path, read(path)]),
    );
    const selection = [
      ...(member === '' ? [] : [`--package=${name}`]),
      '--no-default-groups',
      ...groups.map((group) => `--group=${group}`),
      ...extras.map((extra) => `--extra=${extra}`),
    ];
    const indexes = [settings, tomlIn(read('pyproject.toml'), posix.join(root, 'pyproject.toml'))].flatMap(
      indexesOf,
    );
    const isDynamic = textsAt(settings, 'project', 'dynamic').some((field) => field.endsWith('dependencies'));
    const requirements = [...(isDynamic ? [] : own()), ...grouped];
    return lockFromUv(
      { file, lockFile: posix.join(root, 'uv.lock'), requirements, copies, selection, indexes },
      choices,
      project,
      workspace,
    );
  }

  if (
    project.kind(posix.join(folder, 'poetry.lock')) === 'file' ||
    (name === undefined && valueAt(settings, 'tool', 'poetry'))
  )
    throw new Error(
      `${file} is Poetry's, whose lock cmbuild does not read. Run \`poetry export -o requirements.txt\` and name that file, or use \`environment: active\``,
    );
  const hasSetup =
    project.kind(posix.join(folder, 'setup.py')) === 'file' ||
    project.kind(posix.join(folder, 'setup.cfg')) === 'file';
  if (name === undefined && !hasSetup && grouped.length === 0)
    throw new Error(`${file} has no [project] table, so it lists no packages`);
  const isPackage =
    valueAt(settings, 'tool', 'uv', 'package') ?? (settings['build-system'] !== undefined || hasSetup);
  const lines = isPackage ? [`-e .${extras.length > 0 ? `[${extras.join(',')}]` : ''}`] : own();
  const named = [...(name === undefined ? [] : own()), ...grouped];
  const wanted = {
    file,
    settings,
    lines: [...lines, ...grouped],
    named,
    required: textAt(settings, 'project', 'requires-python'),
  };
  return resolveWithoutLock(wanted, 'uv lock', choices, project, workspace);
}

export async function lockScript(
  file: string,
  choices: Choices,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<LockedEnvironment> {
  const text = (project.text(file) ?? '').replace(/\r\n?/g, '\n');
  const found = SCRIPT_BLOCK.exec(text);
  if (!found)
    throw new Error(
      `${file} has no block of comments from "# /// script" to "# ///". Add one with \`uv add --script ${file} PACKAGE\``,
    );
  // The empty lines keep the numbers in an error the same as the script's.
  const above = text.slice(0, found.index).replace(/[^\n]/g, '');
  const settings = tomlIn(`${above}\n${found[1]?.replace(/^# ?/gm, '')}`, file);
  const lines = textsAt(settings, 'dependencies');
  const lockFile = `${file}.lock`;
  const lock = project.text(lockFile);
  if (lock === undefined) {
    const wanted = { file, settings, lines, named: lines, required: textAt(settings, 'requires-python') };
    return resolveWithoutLock(wanted, `uv lock --script ${file}`, choices, project, workspace);
  }
  // With a range of Pythons in the block, uv might download one only to read the lock.
  const block = stringify({ dependencies: lines })
    .replace(/^(?=.)/gm, '# ')
    .trim();
  const copies = { 'script.py': `# /// script\n${block}\n# ///\n`, 'script.py.lock': lock };
  return lockFromUv(
    {
      file,
      lockFile,
      requirements: lines,
      copies,
      selection: ['--script=script.py'],
      indexes: indexesOf(settings),
    },
    choices,
    project,
    workspace,
  );
}

/** The folder of the uv.lock that covers a project: its own, or that of a workspace above it. */
function workspaceRoot(
  folder: string,
  name: string | undefined,
  project: EnvironmentFiles,
): string | undefined {
  if (project.kind(posix.join(folder, 'uv.lock')) === 'file') return folder;
  return ['..', '../..', '../../..']
    .map((above) => posix.join(folder, above))
    .filter((root) => !root.startsWith('..'))
    .find((root) => {
      const path = posix.join(root, 'uv.lock');
      return textsAt(tomlIn(project.text(path) ?? '', path), 'manifest', 'members').includes(
        canonicalName(name ?? ''),
      );
    });
}

function indexesOf(settings: Table): Table[] {
  return listAt(settings, 'tool', 'uv', 'index').filter(isTable);
}

function groupsOf(settings: Table): Map<string, unknown[]> {
  const declared = tableAt(settings, 'dependency-groups');
  const groups = new Map(Object.keys(declared).map((name) => [canonicalName(name), listAt(declared, name)]));
  const older = listAt(settings, 'tool', 'uv', 'dev-dependencies');
  if (older.length > 0) groups.set('dev', [...(groups.get('dev') ?? []), ...older]);
  return groups;
}

function groupLines(
  name: string,
  groups: ReadonlyMap<string, unknown[]>,
  file: string,
  within: string[],
): string[] {
  const entries = groups.get(name);
  if (!entries) throw new Error(`${file} has no dependency group "${name}"`);
  if (within.includes(name)) throw new Error(`the dependency group "${name}" of ${file} includes itself`);
  return entries.flatMap((entry) =>
    typeof entry === 'string'
      ? entry
      : groupLines(canonicalName(textAt(entry, 'include-group') ?? ''), groups, file, [...within, name]),
  );
}

interface Unlocked {
  readonly file: string;
  readonly settings: Table;
  readonly lines: readonly string[];
  /** The requirements that the file itself lists, to which `tool.uv.sources` applies. */
  readonly named: readonly string[];
  readonly required: string | undefined;
}

async function resolveWithoutLock(
  { file, settings, lines, named, required = '' }: Unlocked,
  command: string,
  choices: Choices,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<LockedEnvironment> {
  const tool = tableAt(settings, 'tool', 'uv');
  const refuse = (setting: string): never => {
    throw new Error(
      `${file} sets tool.uv.${setting}, which cmbuild follows only through uv's lock. Run \`${command}\``,
    );
  };
  for (const setting of Object.keys(tool)) if (FOR_UV_LOCK.test(setting)) refuse(setting);
  const indexes = indexesOf(settings)
    .filter(({ explicit }) => !explicit)
    .map((index) =>
      index.format ? refuse('index') : `${index.default ? '--index-url' : '--extra-index-url'} ${index.url}`,
    );
  const names = named.map((line) => parseRequirement(line)?.name);
  const sources = Object.entries(tableAt(tool, 'sources'))
    .filter(([name]) => names.includes(canonicalName(name)))
    .map(([name, source]) => sourceLine(name, source) ?? refuse(`sources.${name}`));
  const written = [...indexes, ...sources, ...lines].map((text) => ({ text, file }));
  const requirements = await readRequirements(written, project);
  const python = await pythonFor(file, required, choices, project, workspace);
  const newest = tool['exclude-newer'];
  const before = newest instanceof Date ? newest.toISOString() : textAt(newest);
  return lockRequirements(requirements, { python, before }, workspace);
}

/** Undefined for a source that a line of requirements cannot express. */
function sourceLine(name: string, source: unknown): string | undefined {
  if (!isTable(source) || source.marker || source.extra || source.group) return undefined;
  const revision = source.rev ?? source.tag ?? source.branch;
  const within = source.subdirectory ? `#subdirectory=${source.subdirectory}` : '';
  if (source.git) return `${name} @ git+${source.git}${revision ? `@${revision}` : ''}${within}`;
  if (source.url) return `${name} @ ${source.url}${within}`;
  return typeof source.path === 'string' ? `-e ${source.path}` : undefined;
}
