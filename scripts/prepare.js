// What npm runs to make a clone usable: in `npm ci`, `npm link`, `npm pack`, and an install from git.

import { existsSync } from 'node:fs';
import { join } from 'node:path';

const isInstalled = existsSync(join(import.meta.dirname, '../node_modules/typescript'));
// npm passes --global on to its temporary clone, and links that in over the package while it is still
// unpacking the dependencies. To build here would leave an install with files missing.
if (!isInstalled && process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  console.error(`npm cannot build a package while it installs it globally from git. Pack it first:

  npm install --global "$(npm pack --silent GIT_URL)"
`);
  process.exit(1);
}
await import(isInstalled ? './build.js' : './ready.js');
