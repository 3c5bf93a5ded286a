// A virtual environment, installed from a lock.

import os from 'node:os';
import type { Activation, Host, Installer } from '../../../src/index.js';
import { LOCK_FILE, parseLock } from '../locking/lock-file.js';
import { indexesIn, indexNamesIn, localPackagesIn } from '../locking/lock-notes.js';
import { dockerfileFor, parsePackageList } from './dockerfile.js';
import { installPackages } from './install-packages.js';
import { findInterpreter, isOldPython } from './interpreter.js';
import { describeLocalPackages } from './local-packages.js';
import { speedUp } from './speed-up.js';
import { uv, uvErrorMessage } from './uv.js';

export const virtualEnvironment: Installer = {
  lockFile: LOCK_FILE,

  dockerfile(lock) {
    const list = parsePackageList(lock);
    const indexes = [...new Set(indexesIn(lock).values())].map((index) => `--extra-index-url ${index}`);
    return dockerfileFor({ ...list, lines: [...indexes, ...list.lines] });
  },

  async machineIdentity(text, workspace) {
    const { executable, version } = await findInterpreter(parseLock(text).python, workspace);
    return [executable, version, os.platform(), os.arch()].join(' ');
  },

  async install(text, folder, workspace) {
    const lock = parseLock(text);
    const interpreter = await findInterpreter(lock.python, workspace);
    const venv = `${folder}/venv`;
    const activation: Activation = {
      path: [`${venv}/bin`],
      env: { VIRTUAL_ENV: venv, PYTHONNOUSERSITE: '1' },
      passEnv: ['OPENBLAS_*'],
      expose: interpreter.folders,
    };
    const place = { prefix: venv, interpreter };
    if (isOldPython(lock.python)) {
      const { OldEnvironment } = await import('./old-environment.js');
      await new OldEnvironment(venv, interpreter, workspace).install(lock);
    } else {
      const created = await uv(workspace, ['venv', '--no-project', '--python', interpreter.executable, venv]);
      if (created.exitCode !== 0) throw new Error(uvErrorMessage(created));
      const indexes = indexesIn(text);
      for (const index of [undefined, ...new Set(indexes.values())]) {
        const lines = lock.lines.filter((line) => indexes.get(line) === index);
        const option =
          index === undefined ? [] : [`--extra-index-url ${withNamedLogin(index, text, workspace.host)}`];
        await installPackages({ ...lock, lines: [...option, ...lines] }, place, workspace);
      }
    }
    describeLocalPackages(localPackagesIn(text), place, workspace.fs);
    return activation;
  },

  async speedUp(text, folder, workspace) {
    const { python, uncompiled } = parseLock(text);
    if (uncompiled) return;
    await speedUp(
      { prefix: `${folder}/venv`, interpreter: await findInterpreter(python, workspace) },
      workspace,
    );
  },
};

function withNamedLogin(index: string, lock: string, host: Host): string {
  const name = indexNamesIn(lock).get(index);
  const [user, password] = ['USERNAME', 'PASSWORD'].map((part) =>
    encodeURIComponent((name && host.variable(`UV_INDEX_${name}_${part}`)) ?? ''),
  );
  return user || password ? index.replace('://', () => `://${user}:${password}@`) : index;
}
