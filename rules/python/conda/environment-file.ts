// conda's environment.yml. Its `name` and `prefix` are ignored, since cmbuild chooses where it is installed.

import type { EnvironmentFiles, LockedEnvironment, Workspace } from '../../../src/index.js';
import { listAt, tableAt, textsAt, valueAt, yamlIn } from '../project-files/documents.js';
import { readRequirements, type WrittenLine } from '../project-files/requirements.js';
import { publicAddress } from './conda-lock.js';
import { lockConda } from './resolve.js';

export async function lockEnvironmentFile(
  file: string,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<LockedEnvironment> {
  const text = project.text(file) ?? '';
  const settings = yamlIn(text, file);
  const entries = listAt(settings, 'dependencies');
  if (!Array.isArray(settings.dependencies) || entries.length === 0)
    throw new Error(`${file} has no list of \`dependencies\`, as conda's environment.yml has`);
  const rows = text.split(/\r\n?|\n/).map((row) => row.replace(/^\s*-\s*|\s+#.*|["']/g, '').trim());
  const located = (entry: string): WrittenLine => ({
    text: entry.trim(),
    file,
    number: rows.indexOf(entry) + 1 || undefined,
  });

  const isSpec = (entry: unknown): boolean => typeof entry === 'string' && /^(\w|$)/.test(entry);
  const isPipList = (entry: unknown): boolean =>
    valueAt(entry, 'pip') !== undefined && listAt(entry, 'pip').every((line) => typeof line === 'string');
  const other = entries.find((entry) => !isSpec(entry) && !isPipList(entry));
  if (other !== undefined)
    throw new Error(
      `${file} has ${publicAddress(JSON.stringify(other))} under \`dependencies\`, which is neither a package nor a \`pip:\` list of packages`,
    );

  const variables = Object.entries(tableAt(settings, 'variables')).map(([name, value]) => [
    name,
    String(value),
  ]);
  return lockConda(
    {
      file,
      channels: textsAt(settings, 'channels'),
      specs: textsAt(entries).filter(Boolean).map(located),
      pip: await readRequirements(entries.flatMap((entry) => textsAt(entry, 'pip')).map(located), project),
      variables: Object.fromEntries(variables),
      platforms: textsAt(settings, 'platforms'),
    },
    project,
    workspace,
  );
}
