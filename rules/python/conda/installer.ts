// A conda environment, installed from its lock.

import type { Installer, Workspace } from '../../../src/index.js';
import { type InstallPlace, installPackages } from '../environments/install-packages.js';
import { inspectInterpreter } from '../environments/interpreter.js';
import { describeLocalPackages } from '../environments/local-packages.js';
import { speedUp } from '../environments/speed-up.js';
import { uv, uvErrorMessage } from '../environments/uv.js';
import { parseCondaLock, thisPlatform } from './conda-lock.js';
import { unpack } from './micromamba.js';
import { activationVariables, runLinkScripts, withLinkScripts } from './package-scripts.js';

export const condaInstaller: Installer = {
  lockFile: 'conda.lock',

  machineIdentity: async () => thisPlatform(),

  async install(text, folder, workspace) {
    const { platforms, variables, locals } = parseCondaLock(text);
    const packages = platforms[thisPlatform()] ?? platforms.noarch;
    if (!packages)
      throw new Error(
        `it is locked for ${Object.keys(platforms).join(' and ')}, and this machine is ${thisPlatform()}. Add that to \`platforms\` in environment.yml or pixi.toml`,
      );
    const prefix = `${folder}/conda`;
    await unpack(packages.conda, prefix, workspace);
    const unfinished = withLinkScripts(prefix, workspace);
    if (unfinished.length > 0) {
      workspace.fs.remove(prefix);
      await unpack(packages.conda, prefix, workspace, true);
      await runLinkScripts(unfinished, prefix, workspace);
    }

    if (packages.pip.length > 0 || locals.length > 0) {
      const place = await pythonIn(prefix, workspace);
      await removeReplaced(packages.pip, place, workspace);
      await installPackages({ lines: packages.pip, lenient: false }, place, workspace);
      describeLocalPackages(locals, place, workspace.fs);
    }

    const { PATH = '', ...activated } = await activationVariables(prefix, workspace);
    // Python and R would otherwise also load the packages in the user's home folder.
    const env: Record<string, string> = {
      CONDA_PREFIX: prefix,
      PYTHONNOUSERSITE: '1',
      R_LIBS_USER: `${prefix}/lib/R/library`,
      ...activated,
    };
    for (const [name, value] of Object.entries(variables))
      env[name] = value.replace(
        /\$\{?(\w+)\}?/g,
        (all, other: string) => env[other] ?? (other === name ? '' : all),
      );
    const { PATH: own = '', ...rest } = env;
    return {
      path: [...own.split(':'), `${prefix}/bin`, ...PATH.split(':')].filter(Boolean),
      env: rest,
      passEnv: ['OPENBLAS_*'],
      expose: [],
    };
  },

  async speedUp(_lock, folder, workspace) {
    const prefix = `${folder}/conda`;
    if (workspace.fs.stat(`${prefix}/bin/python3`))
      await speedUp(await pythonIn(prefix, workspace), workspace);
  },
};

export async function pythonIn(prefix: string, workspace: Workspace): Promise<InstallPlace> {
  const interpreter = await inspectInterpreter(`${prefix}/bin/python`, workspace);
  if (!interpreter) throw new Error("the environment's Python does not run on this machine");
  return { prefix, interpreter: { ...interpreter, folders: [prefix] } };
}

/** A package that is built from source is copied in, and would be mixed with the files of conda's version. */
async function removeReplaced(
  lines: readonly string[],
  { interpreter }: InstallPlace,
  workspace: Workspace,
): Promise<void> {
  const names = lines.flatMap((line) => /^\w[\w.-]*/.exec(line)?.[0] ?? []);
  if (names.length === 0) return;
  const finished = await uv(workspace, ['pip', 'uninstall', `--python=${interpreter.executable}`, ...names]);
  if (finished.exitCode !== 0) throw new Error(uvErrorMessage(finished));
}
