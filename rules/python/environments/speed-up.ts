// A sandbox can write nothing that outlasts it, so each run would compile every import and list the fonts again.
// This does both once for an environment, while its first steps run.

import type { Workspace } from '../../../src/index.js';
import { portableSource } from '../source/portable-source.js';
import { type InstallPlace, sitePackagesOf } from './install-packages.js';

export async function speedUp(place: InstallPlace, workspace: Workspace): Promise<void> {
  await compileModules(place, workspace);
  if (workspace.fs.stat(`${sitePackagesOf(place)}/matplotlib`)) await listFonts(place, workspace);
}

/** With -S the interpreter reads no .pth file, so no package's code runs here. */
async function compileModules(place: InstallPlace, workspace: Workspace): Promise<void> {
  const source = await portableSource(new URL('./compile_modules.py', import.meta.url));
  const cache = await workspace.tool('bytecode', async () => {});
  const options = ['-E', '-s', '-S', '-W', 'ignore'];
  await workspace.run({
    argv: [place.interpreter.executable, ...options, '-c', source, sitePackagesOf(place), cache],
    cwd: 'empty',
  });
}

/** A kernel's driver copies the list to where matplotlib looks for it. */
async function listFonts({ prefix, interpreter }: InstallPlace, workspace: Workspace): Promise<void> {
  const { fs } = workspace;
  await workspace.run({
    argv: [`${prefix}/bin/python`, '-c', 'import matplotlib.font_manager'],
    env: { MPLCONFIGDIR: '.' },
    sandbox: { folder: 'fonts', expose: [prefix, ...interpreter.folders] },
  });
  for (const name of fs.list('fonts').filter((each) => /^fontlist.*\.json$/i.test(each)))
    fs.write(`${prefix}/font-cache/${name}`, fs.read(`fonts/${name}`));
}
