// Reads what a plan needs from a repository's pyproject.toml, setup.cfg and setup.py.

import { parse as parseIni } from 'ini';
import { parse as parseToml } from 'smol-toml';
import { isRecord } from '../../../src/index.js';
import type { SourceFiles } from '../source-archive.js';

export interface PackageInfo {
  /** `pip install .` applies to it. */
  readonly isPackage: boolean;
  /** The name of the extra that installs what its tests need. */
  readonly testExtra: string | undefined;
  /** The programs that installing it puts on the PATH, each with its `module:function` or the path of its file. */
  readonly programs: ReadonlyMap<string, string>;
}

const PACKAGE_TABLES = ['project', 'tool.poetry', 'build-system'];
const SCRIPT_TABLES = [
  'project.scripts',
  'project.gui-scripts',
  'tool.poetry.scripts',
  'tool.poetry.plugins.console_scripts',
  'tool.flit.scripts',
];
/** `name = module:function`. In setup.py it can only be found by its form, since that file is a program. */
const ENTRY_POINT = /(?<![\w.-])([\w.-]+) *= *["']?([\w.]+[:.]\w+)/g;

export function readPackageInfo({ paths, sizes, texts }: SourceFiles): PackageInfo {
  const pyproject = tryParse(parseToml, texts.get('pyproject.toml'));
  const setupCfg = tryParse(parseIni, texts.get('setup.cfg'));
  // `ini` reads each indented line of a list as a key of the section. A list of one may share its key's line.
  const entryPoints = ['options.entry_points', 'entry_points']
    .flatMap((section) => Object.entries(tableAt(setupCfg, section) ?? {}))
    .map(([key, value]) => `${key} = ${value}`);
  const declared = [texts.get('setup.py') ?? '', ...entryPoints].join('\n').matchAll(ENTRY_POINT);
  return {
    // An invalid pyproject.toml is installed too, so that the run's log shows pip's error for it.
    isPackage:
      sizes.has('setup.py') ||
      pyproject === undefined ||
      PACKAGE_TABLES.some((table) => tableAt(pyproject, table)),
    testExtra: Object.keys(tableAt(pyproject, 'project.optional-dependencies') ?? {}).find((name) =>
      /^(tests?|testing)$/.test(name),
    ),
    programs: new Map([
      ...SCRIPT_TABLES.flatMap((table) => Object.entries(tableAt(pyproject, table) ?? {})).map(
        ([name, target]) => [name, String(target)] as const,
      ),
      ...[...declared].map(([, name = '', target = '']) => [name, target] as const),
      ...paths
        .filter((path) => /^(bin|scripts)\/[\w-]+$/.test(path))
        .map((path) => [path.replace(/.*\//, ''), path] as const),
    ]),
  };
}

/** Undefined for an invalid file, which must not keep the repository from being scored. */
function tryParse(parse: (text: string) => unknown, text = ''): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function tableAt(root: unknown, dottedPath: string): object | undefined {
  const table = dottedPath.split('.').reduce((node, key) => (isRecord(node) ? node[key] : undefined), root);
  return isRecord(table) ? table : undefined;
}
