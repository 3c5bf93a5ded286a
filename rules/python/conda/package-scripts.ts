// The scripts that conda packages bring: those that finish an installation, and those that set variables.
// They are strangers' code, so they run in the sandbox.

import type { Workspace } from '../../../src/index.js';
import { objectIn } from '../../lib/loose-values.js';
import { type Table, tableAt, textsAt } from '../project-files/documents.js';

const RUN_LINK_SCRIPTS = `export PATH="$PREFIX/bin:$PATH"
while [ $# -gt 0 ]; do
  PKG_NAME=$1 PKG_VERSION=$2 PKG_BUILDNUM=$3 bash "$PREFIX/bin/.$1-post-link.sh" >&2 ||
    { echo "the post-link script of $1 failed" >&2; exit 1; }
  shift 3
done`;
/** Prints the variables, an empty entry, and the variables again. */
const ACTIVATE = `export PATH="$CONDA_PREFIX/bin:$PATH"
cmb_list() { for cmb_name in $(compgen -e); do printf '%s=%s\\0' "$cmb_name" "\${!cmb_name}"; done; }
cmb_list; printf '\\0'
for cmb_script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$cmb_script" >&2; done
cmb_list`;
/** Those of the shell, and those that only deactivation needs. */
const NOT_KEPT = /^(_|SHLVL|(OLD)?PWD)$|BACKUP/;

/** The packages that have a post-link script, each after those that it depends on. */
export function withLinkScripts(prefix: string, { fs }: Workspace): Table[] {
  const records = fs
    .list(`${prefix}/conda-meta`)
    .filter((name) => name.endsWith('.json'))
    .map((name) => tableAt(objectIn(fs.read(`${prefix}/conda-meta/${name}`).toString())));
  const unvisited = new Map<unknown, Table>(records.map((record) => [record.name, record]));
  const ordered = (name: unknown): Table[] => {
    const record = unvisited.get(name);
    unvisited.delete(name);
    return record
      ? [...textsAt(record, 'depends').flatMap((spec) => ordered(/^[\w.-]+/.exec(spec)?.[0])), record]
      : [];
  };
  return records
    .flatMap(({ name }) => ordered(name))
    .filter(({ name }) => fs.stat(`${prefix}/bin/.${name}-post-link.sh`));
}

/** They get the network, since some download their package's data. */
export async function runLinkScripts(
  packages: readonly Table[],
  prefix: string,
  workspace: Workspace,
): Promise<void> {
  // The sandbox can write only in a folder of the workspace. It is mounted at the environment's own path.
  workspace.fs.symlink(prefix, 'linking');
  const words = packages.flatMap(({ name, version, build_number }) =>
    [name, version, build_number].map(String),
  );
  const { exitCode, stderr } = await workspace.run({
    argv: ['bash', '-c', RUN_LINK_SCRIPTS, 'cmbuild', ...words],
    env: { PREFIX: prefix, CONDA_PREFIX: prefix },
    sandbox: { folder: 'linking', at: prefix, network: true, expose: workspace.host.certificateFiles() },
    onHost: true,
  });
  if (exitCode !== 0) throw new Error(stderr.trim().slice(-600));
}

/** What `conda activate` would set, such as CC or GDAL_DATA. `PATH` has only the folders that it adds. */
export async function activationVariables(
  prefix: string,
  workspace: Workspace,
): Promise<Record<string, string>> {
  const { fs } = workspace;
  const namesIn = (folder: string): string[] =>
    fs.stat(`${prefix}/${folder}`) ? fs.list(`${prefix}/${folder}`) : [];
  const declared = namesIn('etc/conda/env_vars.d').flatMap((name) =>
    Object.entries(objectIn(fs.read(`${prefix}/etc/conda/env_vars.d/${name}`).toString()) ?? {}),
  );
  const variables = Object.fromEntries(declared.map(([name, value]) => [name, String(value)]));
  if (!namesIn('etc/conda/activate.d').some((name) => name.endsWith('.sh'))) return variables;

  const { stdout, stderr } = await workspace.run({
    argv: ['bash', '--norc', '-c', ACTIVATE],
    env: { CONDA_PREFIX: prefix },
    sandbox: { folder: 'activating', expose: [prefix] },
    onHost: true,
  });
  const [before, after] = stdout
    .split('\0\0')
    .map(
      (list) =>
        new Map([...list.matchAll(/([^=\0]+)=([^\0]*)/g)].map(([, name = '', value = '']) => [name, value])),
    );
  if (!before || !after?.has('PATH'))
    throw new Error(`a package's activation script failed: ${stderr.trim().slice(-600)}`);
  const changed = [...after].filter(([name, value]) => before.get(name) !== value && !NOT_KEPT.test(name));
  const usual = before.get('PATH')?.split(':') ?? [];
  const added =
    after
      .get('PATH')
      ?.split(':')
      .filter((folder) => !usual.includes(folder)) ?? [];
  return { ...variables, ...Object.fromEntries(changed), PATH: added.join(':') };
}
