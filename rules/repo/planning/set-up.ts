// Finds how a repository says that it is to be set up: its Python, its packages and its downloads.

import { posix } from 'node:path';
import { quoteIfNeeded } from '../../../src/index.js';
import type { PlanStep } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import type { Document } from './documents.js';
import type { PackageInfo } from './package-files.js';
import { readmeCommands } from './readme-commands.js';
import { BUILDS_PACKAGE, DOWNLOAD, hasPlaceholder, PIP_INSTALL, shellWords } from './shell-commands.js';

export interface SetUp {
  readonly python: string | undefined;
  readonly commands: readonly string[];
  /** The files from which the commands take packages. */
  readonly files: readonly string[];
}

const BINDER_FOLDERS = ['binder', '.binder'];
const REQUIREMENTS = /^(requirements([_-](tests?|testing|dev))?|(test|dev)[_-]requirements)\.txt$/;
const BADGE = /!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|https?:\/\/\S+/g;
const VERSION = String.raw`(2\.7|3\.(?:[5-9]|1\d))`;
/** Each tool reads its own lock file, and installs into the active environment. */
const LOCK_COMMANDS = {
  'uv.lock': 'uv sync --frozen --active --inexact',
  'poetry.lock': 'uv tool run poetry install',
  'Pipfile.lock': 'uv tool run pipenv sync',
};

/** `documents` are the main README and those that the steps come from. */
export function findSetUp(
  source: SourceFiles,
  documents: readonly Document[],
  steps: readonly PlanStep[],
  { isPackage, testExtra }: PackageInfo,
): SetUp {
  const { sizes, paths } = source;
  const written = documents
    .flatMap(({ text, path }) =>
      readmeCommands(text, path).map(({ command }) => command.replace(/^sudo /, '')),
    )
    .filter((command) => !hasPlaceholder(command));
  const folders = ['.', ...steps.flatMap(({ working_dir }) => foldersDownTo(working_dir))];
  const existing = (within: readonly string[], ...names: string[]): string[] =>
    [...new Set(within.flatMap((folder) => names.map((name) => posix.join(folder, name))))].filter((path) =>
      sizes.has(path),
    );

  const lock = Object.entries(LOCK_COMMANDS).find(([name]) => sizes.has(name));
  const named = written.flatMap(
    (command) => (PIP_INSTALL.test(command) && /-r +([\w./-]+)/.exec(command)?.[1]) || [],
  );
  const own = [
    ...paths.filter((path) => REQUIREMENTS.test(path)),
    ...existing(['.'], ...named),
    ...existing(folders, 'requirements.txt'),
  ];
  const lists = lock
    ? []
    : own.length > 0
      ? [...new Set(own)]
      : existing(BINDER_FOLDERS, 'requirements.txt').slice(0, 1);
  const [environment] = existing([...folders, ...BINDER_FOLDERS], 'environment.yml', 'environment.yaml');
  const asksForConda = written.some((command) =>
    /^(conda|mamba|micromamba) env (create|update)/.test(command),
  );
  const conda = !lock && lists.length === 0 && (asksForConda || !isPackage) ? environment : undefined;

  const builds = sizes.has('setup.py') ? written.filter((command) => BUILDS_PACKAGE.test(command)) : [];
  const installsItself = builds.some((command) => /\b(install|develop)\b/.test(command));
  const fromFiles = [
    ...(conda
      ? [
          `conda env create --yes --name repository --file ${quoteIfNeeded(conda)} && conda activate repository`,
        ]
      : []),
    ...(lock ? [lock[1]] : []),
    ...lists.map((path) => `pip install -r ${quoteIfNeeded(path)}`),
    ...builds.map((command) => command.replace(/ --(user|prefix[= ]\S+)/, '')),
    ...(isPackage && !installsItself
      ? [`pip install -e ${quoteIfNeeded(testExtra ? `.[${testExtra}]` : '.')}`]
      : []),
  ];
  // Where files say what to install, a command still counts if it names other packages, such as a build tool.
  const installs = written.filter(
    (command) => PIP_INSTALL.test(command) && (fromFiles.length === 0 || namesOnlyOthers(command, source)),
  );
  return {
    python: pythonVersion(source, documents, written, environment),
    commands: [
      ...new Set([
        ...fromFiles.slice(0, conda ? 1 : 0),
        ...installs.map((command) => command.replace(PIP_INSTALL, 'pip install ').replace(' --user', '')),
        ...fromFiles,
        ...dataDownloads(written),
        ...existing(['.', ...BINDER_FOLDERS], 'postBuild').map((path) => `bash ${path}`),
      ]),
    ],
    files: [
      ...(conda ? [conda] : []),
      ...lists,
      ...existing(['.'], ...(lock ? ['Pipfile'] : []), 'pyproject.toml', 'setup.cfg', 'setup.py'),
    ],
  };
}

/** Whether all that the command installs are packages by name, and none of them is the repository's own. */
function namesOnlyOthers(command: string, { texts }: SourceFiles): boolean {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_.]/g, '');
  const description = ['pyproject.toml', 'setup.cfg', 'setup.py'].map((path) => texts.get(path)).join('\n');
  const own = [...description.matchAll(/\b(?:dist)?name *= *['"]?([\w.-]+)/gi)].map(([, name = '']) =>
    plain(name),
  );
  const words = shellWords(command.replace(PIP_INSTALL, '')).filter(
    (word) => !/^(-U|--upgrade|--user)$/.test(word),
  );
  const names = words.map((word) => /^['"]?(\w[\w-]*)([<>=~[][^/]*)?$/.exec(word)?.[1]);
  // One name alone is the package's own, which its setup.py may give in a form that is not read here.
  return names.length > 1 && names.every((name) => name !== undefined && !own.includes(plain(name)));
}

/** `a` and `a/b` for `a/b`. */
function foldersDownTo(folder: string): string[] {
  return folder.split('/').map((_name, at, names) => names.slice(0, at + 1).join('/'));
}

function pythonVersion(
  { texts }: SourceFiles,
  documents: readonly Document[],
  commands: readonly string[],
  environment: string | undefined,
): string | undefined {
  const declarations = [
    `python=${texts.get('.python-version')}`,
    ...['.', ...BINDER_FOLDERS].map((folder) => texts.get(posix.join(folder, 'runtime.txt'))),
    environment && texts.get(environment),
    texts.get('Pipfile')?.replace(/python_version = "/, 'python='),
    ...commands.filter((command) => /^(conda|mamba|micromamba) create/.test(command)),
  ];
  const declared = new RegExp(String.raw`\bpython(?: ?==? ?|-)${VERSION}\b`).exec(
    declarations.join('\n'),
  )?.[1];
  return declared ?? versionInProse(documents.map(({ text }) => text.replace(BADGE, '')).join('\n'));
}

/** Only if the text names one version, and not as the least that will do. */
function versionInProse(text: string): string | undefined {
  const mentions = [
    ...text.matchAll(
      /\bpython[ *_`-]{0,3}(?:version |v|[>=]=? ?)?([23])(\.\d+)?(?:\.[\dx]+)?([^\n]{0,16})/gi,
    ),
  ];
  const versions = new Set(mentions.map(([, major, minor = '']) => (major === '2' ? '2.7' : `3${minor}`)));
  if (versions.size > 1 && !versions.has('2.7')) versions.delete('3');
  const [only = ''] = versions;
  const isOpen = mentions.some(
    ([whole, major, , after = '']) =>
      /\b3\b/.test(after) ||
      (major === '3' && (whole.includes('>') || /^\W*\+|\b(or|and) (\w+er|above|up)/.test(after))),
  );
  return versions.size === 1 && !isOpen && new RegExp(`^${VERSION}$`).test(only) ? only : undefined;
}

/** Skips commands that download or unpack an archive of the repository itself, or an installer. */
function dataDownloads(commands: readonly string[]): string[] {
  const source = /\/(?:archive|zipball|tarball)\/(?:\S*\/)?([^\s/]+)/;
  const copies = [...new Set(commands.flatMap((command) => source.exec(command)?.[1] ?? []))];
  return commands.filter(
    (command) =>
      DOWNLOAD.test(command) &&
      !/(mini|ana)conda|get-pip/i.test(command) &&
      !copies.some((name) => command.includes(name)),
  );
}
