// What `conda list -e` and `conda list --explicit` print.

import type { EnvironmentFiles, LockedEnvironment, Workspace } from '../../../src/index.js';
import { placeOf, readRequirements, type WrittenLine } from '../project-files/requirements.js';
import { condaLockText, publicAddress } from './conda-lock.js';
import { packageName } from './exports.js';
import { condaInstaller } from './installer.js';
import { lockConda } from './resolve.js';

/** conda lists what pip installed with this build. */
const FROM_PIP = /^([\w.-]+)=([^=]+)=pypi_0$/;
const ADDRESS = /^(?:https?|file):\/\/\S+\/([\w-]+)\/[^/\s]+\.(?:conda|tar\.bz2)(?:#\S+)?$/;

/** `python` is the version that the pipeline asks for, if any. */
export async function lockCondaList(
  lines: readonly WrittenLine[],
  python: string | undefined,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<LockedEnvironment> {
  const file = lines[0]?.file ?? '';
  const own = lines.flatMap(({ text }) => /(?:^python=+|\/python-)(\d[\d.]*)/.exec(text)?.[1] ?? []);
  if (python !== undefined && own.some((version) => !`${version}.`.startsWith(`${python}.`)))
    throw new Error(
      `${file} is a list of conda's with Python ${own[0]}, and the pipeline asks for ${python}. Write \`environment: ${file}\``,
    );
  if (lines.some(({ text }) => text === '@EXPLICIT'))
    return lockAddresses(lines.filter(({ text }) => text !== '@EXPLICIT'));

  const specs = lines.filter(({ text }) => !FROM_PIP.test(text));
  const other = specs.find(({ text }) => !/^\w/.test(text) || text.includes('<develop>'));
  if (other)
    throw new Error(
      `${placeOf(other)}: "${publicAddress(other.text)}" is no package that conda can install. Use an environment.yml, which can have \`-e .\` under \`pip:\``,
    );
  if (python !== undefined && !specs.some(({ text }) => packageName(text) === 'python'))
    specs.push({ text: `python=${python}`, file });
  const fromPip = lines.flatMap((line) =>
    FROM_PIP.test(line.text) ? { ...line, text: line.text.replace(FROM_PIP, '$1==$2') } : [],
  );
  const pip = await readRequirements(fromPip, project);
  return lockConda({ file, channels: [], specs, pip, variables: {}, platforms: [] }, project, workspace);
}

function lockAddresses(lines: readonly WrittenLine[]): LockedEnvironment {
  const folders = lines.map((line) => {
    const folder = ADDRESS.exec(line.text)?.[1];
    if (folder === undefined)
      throw new Error(
        `${placeOf(line)}: after @EXPLICIT, each line has to be the address of a conda package`,
      );
    return folder;
  });
  const platform = folders.find((folder) => folder !== 'noarch') ?? 'noarch';
  const platforms = { [platform]: { conda: lines.map(({ text }) => text), pip: [] } };
  return { installer: condaInstaller, lock: condaLockText({ platforms, variables: {}, locals: [] }) };
}
