// What npm runs to make a clone usable: in `npm ci`, `npm link`, `npm pack`, and an install from git.

import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;
const root = realpathSync(join(import.meta.dirname, '..'));
const realPath = (path) => (existsSync(path) ? realpathSync(path) : undefined);
const installed = join(env.npm_config_global_prefix ?? '', 'lib/node_modules/cmbuild');
const isTemporaryClone = root.startsWith(`${realPath(join(env.npm_config_cache ?? '', '_cacache/tmp'))}/`);

// In `npm install --global git+URL`, npm passes --global on to the install in its temporary clone, which links that
// clone in where the package is about to be unpacked. This script runs during that inner install, and again after it,
// when it can put the folder back. The dependencies are not yet unpacked then: npm unpacks a package before its
// dependencies if it has `bundleDependencies`, which is why package.json names one.
if (isTemporaryClone && realPath(installed) === root) {
  if (env._PACOTE_NO_PREPARE_) process.exit(0);
  unlinkSync(installed);
  mkdirSync(installed);
}
await import(existsSync(join(root, 'node_modules/typescript')) ? './build.js' : './ready.js');
