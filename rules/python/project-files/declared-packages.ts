// The packages that a project's own files name. They are evidence, and may be a stranger's: nothing is run or
// followed, and a line or file that cannot be read is passed over.

import { posix } from 'node:path';
import { parseRequirement } from '../locking/requirement.js';
import { normalVersion } from '../locking/versions.js';
import { canonicalName } from '../package-name.js';
import { listAt, tableAt, textAt, textsAt, tomlIn, yamlIn } from './documents.js';
import { linesOf } from './requirements.js';
import { setupArguments } from './setup-files.js';

export interface DeclaredPackage {
  readonly name: string;
  /** In pip's form, without spaces. Empty for any version. */
  readonly specifier: string;
  /** The file that names it. */
  readonly file: string;
}

type Declaration = Omit<DeclaredPackage, 'file'>;

const FILE_NAME =
  /^([\w.-]*[Rr]equirements[\w.-]*\.(txt|in)|environment[\w.-]*\.ya?ml|setup\.(py|cfg)|pyproject\.toml|Pipfile)$/;
/** `CHANNEL::NAME=VERSION=BUILD`, where spaces may stand for the signs. */
const CONDA_SPEC = /^(?:\S+::)?([A-Za-z0-9][\w.-]*)(?:(?:\s*=\s*|\s+)(\d[\w.*+!]*)(?:[= ]([\w.*]+))?)?$/;

export function declaresPackages(path: string): boolean {
  return FILE_NAME.test(posix.basename(path));
}

/** `files` are texts by their paths, the most trusted first. Each package is given once, with a version if any file has one. */
export async function declaredPackages(
  files: ReadonlyMap<string, string>,
  log: (text: string) => void,
): Promise<DeclaredPackage[]> {
  const found = new Map<string, DeclaredPackage>();
  for (const [file, text] of files) {
    try {
      for (const each of await declaredIn(file, text)) {
        const earlier = found.get(each.name);
        if (each.name !== 'python' && (!earlier || (!earlier.specifier && each.specifier)))
          found.set(each.name, { ...each, file });
      }
    } catch (error) {
      log(`${file} is passed over: ${error instanceof Error ? error.message : error}`);
    }
  }
  return [...found.values()];
}

async function declaredIn(file: string, text: string): Promise<Declaration[]> {
  if (/\.(txt|in)$/.test(file))
    return linesOf(text, file).flatMap((line) => fromPip(line.text) ?? fromConda(line.text) ?? []);
  if (/\.ya?ml$/.test(file)) {
    const entries = listAt(yamlIn(text, file), 'dependencies');
    return [
      ...entries.flatMap((entry) => textsAt(entry, 'pip')).flatMap((line) => fromPip(line) ?? []),
      ...textsAt(entries).flatMap((spec) => fromConda(spec) ?? fromPip(spec.replace(/^\S+::/, '')) ?? []),
    ];
  }
  if (/setup\.(py|cfg)$/.test(file)) {
    const setup = await setupArguments(posix.dirname(file), {
      text: (path) => (path === posix.normalize(file) ? text : undefined),
    });
    const lines = [...textsAt(setup, 'install_requires'), ...linesInGroups(setup, 'extras_require')];
    return lines.flatMap((each) => each.split('\n')).flatMap((line) => fromPip(line) ?? []);
  }
  const settings = tomlIn(text, file);
  const lines = [
    ...textsAt(settings, 'project', 'dependencies'),
    ...linesInGroups(settings, 'project', 'optional-dependencies'),
  ];
  const ofPoetryOrPipenv = {
    ...tableAt(settings, 'tool', 'poetry', 'dependencies'),
    ...tableAt(settings, 'packages'),
  };
  const entries = Object.entries(ofPoetryOrPipenv).map(([name, value]) => {
    const version = textAt(value) ?? textAt(value, 'version') ?? '';
    return name + (/^[<>=!]/.test(version) ? version : normalVersion(version) ? `==${version}` : '');
  });
  return [...lines, ...entries].flatMap((line) => fromPip(line) ?? []);
}

function linesInGroups(root: unknown, ...fields: string[]): string[] {
  return Object.values(tableAt(root, ...fields)).flatMap((group) => textsAt(group));
}

function fromPip(line: string): Declaration | undefined {
  // What `pip freeze` writes for a package that conda installed.
  const plain = line.replace(/\s--hash[= ]\S+/g, '').replace(/\s*@\s*file:.*/, '');
  const requirement = parseRequirement(plain);
  if (!requirement || /^=[^=]/.test(requirement.specifier)) return undefined;
  // A local version, as in torch==1.4.0+cpu, is a build that the index does not have.
  return { name: requirement.name, specifier: requirement.specifier.replace(/\+[\w.]+/g, '') };
}

/** Undefined too for a build that is not a Python package. */
function fromConda(spec: string): Declaration | undefined {
  const [, name, version, build] = CONDA_SPEC.exec(spec.trim()) ?? [];
  if (name === undefined || (build !== undefined && !build.includes('py'))) return undefined;
  const series = version?.replace(/\.?\*$/, '');
  const isExact = series === version && (build !== undefined || (version ?? '').split('.').length > 2);
  return { name: canonicalName(name), specifier: series ? `==${series}${isExact ? '' : '.*'}` : '' };
}
