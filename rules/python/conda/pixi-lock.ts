// pixi.lock, which already names every package. micromamba and uv install them, so pixi itself is not needed.

import { posix } from 'node:path';
import type { EnvironmentFiles, LockedEnvironment } from '../../../src/index.js';
import { satisfies } from '../locking/versions.js';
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
  yamlIn,
} from '../project-files/documents.js';
import { readLocalProject, sourcesOfAll } from '../project-files/local-project.js';
import { from } from '../project-files/requirements.js';
import type { Choices } from '../project-files/virtual-lock.js';
import { condaLockText, type PlatformPackages, publicAddress } from './conda-lock.js';
import { condaInstaller } from './installer.js';

const FORMATS = ['4', '5', '6', '7'];
const ARCHIVE = /\/([^/]+)-([^-/]+)-[^-/]+\.(?:conda|tar\.bz2)(?:#\w*)?$/;

export async function lockFromPixi(
  file: string,
  { name = 'default', variant }: Choices,
  project: EnvironmentFiles,
): Promise<LockedEnvironment> {
  const folder = posix.dirname(file);
  const lock = yamlIn(requiredText(project, file, 'Run `pixi lock`'), file);
  if (!FORMATS.includes(textAt(lock, 'version') ?? ''))
    throw new Error(
      `${file} is not a lock of pixi's in a format from ${FORMATS[0]} to ${FORMATS.at(-1)}. \`pixi workspace export conda-environment\` writes an environment.yml`,
    );
  const environments = tableAt(lock, 'environments');
  if (!Object.hasOwn(environments, name))
    throw new Error(`${file} has no environment "${name}". It has: ${Object.keys(environments).join(', ')}`);

  const records = new Map(
    listAt(lock, 'packages')
      .filter(isTable)
      .map((each) => [each.conda ?? each.pypi ?? each.url ?? each.path, each]),
  );
  const listed = tableAt(environments, name, 'packages');
  const platforms: Record<string, PlatformPackages> = {};
  const folders = new Set<string>();
  for (const [platform, label] of chosenVariants(file, lock, Object.keys(listed), variant)) {
    const found = { conda: [] as string[], pip: [] as string[] };
    for (const entry of listAt(listed, label).filter(isTable)) {
      const address = String(entry.conda ?? entry.pypi ?? Object.values(entry)[0]);
      const record = records.get(address) ?? {};
      if (entry.pypi === undefined && ARCHIVE.test(address) && address.includes('://'))
        found.conda.push(`${address}#${record.sha256 ?? record.md5 ?? ''}`);
      else if (entry.pypi === undefined || /^(?!.*https?:\/\/).*\.(whl|zip|tar\.gz)$/.test(address))
        throw new Error(
          `${file} takes ${publicAddress(address)} from a local file or builds it with pixi, which cmbuild cannot do. Use \`pixi shell\` and \`environment: active\``,
        );
      else if (record.name === undefined)
        throw new Error(`${file} does not describe ${publicAddress(address)}. Run \`pixi lock\``);
      else if (/^(?!file:)[\w+]+:\/\//.test(address)) found.pip.push(pinOf(address, record));
      else folders.add(from(folder, address.replace(/^file:\/\//, '')));
    }
    platforms[platform] = found;
  }
  if (Object.keys(platforms).length === 0)
    throw new Error(
      `the environment "${name}" of ${file} has no packages for Linux or macOS. Its environments are: ${Object.keys(environments).join(', ')}`,
    );

  const features = featuresOf(folder, name, project);
  requireCurrent(file, features, platforms);
  if (features.some((each) => listAt(each, 'activation', 'scripts').length > 0))
    project.notify(`${file}: pixi's activation scripts are not run. Set what they export under \`env\``);
  const variables = features.flatMap((each) => Object.entries(tableAt(each, 'activation', 'env')));
  const locals = await Promise.all([...folders].map((each) => readLocalProject(each, project)));
  // A step has the project's files in its own folder.
  const inStep = (value: unknown): string => String(value).replace(/\$\{?PIXI_PROJECT_ROOT\b\}?/g, folder);
  const text = condaLockText({
    platforms,
    locals,
    variables: Object.fromEntries(variables.map(([key, value]) => [key, inStep(value)])),
  });
  return { installer: condaInstaller, lock: text, sources: sourcesOfAll(locals) };
}

/**
 * For each of conda's platforms, the name under which the lock lists it. A lock may have several, as with and without
 * CUDA. pixi picks by the machine, which a key cannot depend on, so the pipeline has to.
 */
function chosenVariants(
  file: string,
  lock: Table,
  labels: readonly string[],
  variant: string | undefined,
): [string, string][] {
  if (variant !== undefined && !labels.includes(variant))
    throw new Error(`${file} has no variant "${variant}" of this environment. It has: ${labels.join(', ')}`);
  const platformOf = (label: string): string =>
    textAt(
      listAt(lock, 'platforms').find((each) => textAt(each, 'name') === label),
      'subdir',
    ) ?? label;
  return [...new Set(labels.map(platformOf))]
    .filter((platform) => !platform.startsWith('win'))
    .flatMap((platform): [string, string][] => {
      const own = labels.filter((label) => platformOf(label) === platform);
      const chosen = own.length === 1 ? own[0] : own.find((label) => label === variant);
      if (chosen === undefined && variant === undefined)
        throw new Error(
          `${file} has the variants ${own.join(' and ')} for ${platform}. Choose one, as in { file: ${file}, variant: ${own[0]} }`,
        );
      return chosen === undefined ? [] : [[platform, chosen]];
    });
}

/** A file on PyPI is named by its version, so that the user's mirror serves it. */
function pinOf(address: string, { name, version, sha256 }: Table): string {
  if (address.startsWith('https://files.pythonhosted.org/')) return `${name}==${version}`;
  const [, repository, query = '', commit] = /^(git\+[^?#]+)(?:\?([^#]*))?#(\w+)$/.exec(address) ?? [];
  const within = new URLSearchParams(query).get('subdirectory');
  if (repository)
    return `${name} @ ${repository.replace(/@[^/]*$/, '')}@${commit}${within ? `#subdirectory=${within}` : ''}`;
  return `${name} @ ${address.replace(/^direct\+/, '')}${sha256 && !address.includes('#') ? `#sha256=${sha256}` : ''}`;
}

/** The tables of pixi's manifest that make up an environment. A later one takes priority. */
function featuresOf(folder: string, name: string, project: EnvironmentFiles): Table[] {
  const read = (file: string): Table =>
    tomlIn(project.text(posix.join(folder, file)) ?? '', posix.join(folder, file));
  const own = read('pixi.toml');
  const manifest = Object.keys(own).length > 0 ? own : tableAt(read('pyproject.toml'), 'tool', 'pixi');
  const environment = valueAt(manifest, 'environments', name);
  const features = [...textsAt(environment), ...textsAt(environment, 'features')].map((each) =>
    tableAt(manifest, 'feature', each),
  );
  return [...(valueAt(environment, 'no-default-feature') ? [] : [manifest]), ...features.reverse()];
}

/** Only plain ranges of plain versions are compared, which conda and PEP 440 read alike. */
function requireCurrent(
  file: string,
  features: readonly Table[],
  platforms: Readonly<Record<string, PlatformPackages>>,
): void {
  const locked = Object.values(platforms).flatMap(({ conda }) =>
    conda.map((address) => ARCHIVE.exec(address) ?? []),
  );
  for (const feature of features) {
    // A table for one platform may replace the general one.
    const replaced = Object.values(tableAt(feature, 'target')).flatMap((each) =>
      Object.keys(tableAt(each, 'dependencies')),
    );
    for (const [name, spec] of Object.entries(tableAt(feature, 'dependencies'))) {
      const range = textAt(spec) ?? textAt(spec, 'version') ?? '';
      const clauses = range.split(',').map((clause) => clause.trim().replace(/^(?=[\d.]+\*$)/, '=='));
      const isPlain =
        !replaced.includes(name) && clauses.every((clause) => /^(>=|<|==)\d+(\.\d+)*(\.\*)?$/.test(clause));
      const isMet = locked.some(
        ([, own, version = '']) =>
          own === name.toLowerCase() &&
          (!isPlain || !/^[\d.]+$/.test(version) || satisfies(version, clauses.join())),
      );
      if (!isMet && !name.startsWith('__'))
        throw new Error(
          `${file} is out of date: its manifest asks for ${name} "${range}". Run \`pixi lock\``,
        );
    }
  }
}
