// Compiles a copy of the sources in FOLDER, and leaves what the Python wheel holds in FOLDER/packages: cmbuild and
// its dependencies, at the versions of package-lock.json and with no native code.
// Usage: node scripts/wheel-files.js FOLDER PATH-OF-npm-cli.js

import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';

const SOURCES = ['src', 'rules', 'docker', 'scripts', 'tsconfig.json', 'package-lock.json'];
const SHIPPED = ['package.json', 'pipeline.schema.json'];
/** In a dependency: types, source maps, tests, and the packages below it, which the lock lists by themselves. */
const UNUSED = /\.(?:[cm]?ts|map|exe)$|^(?:node_modules|tests?|examples?|docs|benchmarks?|\.github)$/;

const [folder, npmProgram] = process.argv.slice(2).map((path) => resolve(path));
for (const name of [...SOURCES, ...SHIPPED])
  cpSync(join(import.meta.dirname, '..', name), join(folder, 'source', name), { recursive: true });
process.chdir(join(folder, 'source'));

npm('ci', '--include=dev', '--include=optional');
node('scripts/build.js');

for (const name of [...SHIPPED, 'dist'])
  copy(name, `cmbuild/${name}`, (path) => !path.endsWith('.unbundled'));
const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
for (const [path, { dev, optional, devOptional }] of Object.entries(packages))
  if (path !== '' && path !== 'node_modules/esbuild' && !dev && !optional && !devOptional)
    copy(path, relative('node_modules', path), (file) => !UNUSED.test(file));
addPortableEsbuild(packages['node_modules/esbuild'].version);

/** esbuild loads users' own rules. Its build for WebAssembly has the same interface, and runs on every platform. */
function addPortableEsbuild(version) {
  npm('install', '--prefix', join(folder, 'wasm'), `esbuild-wasm@${version}`);
  copy(
    join(folder, 'wasm/node_modules/esbuild-wasm'),
    'esbuild',
    (path) => !/^esm$|browser|\.ts$/.test(path),
  );
  const main = join(folder, 'packages/esbuild/lib/main.js');
  const parts = readFileSync(main, 'utf8').split('return ["node", [');
  if (parts.length === 1) throw new Error(`cannot find where esbuild-wasm ${version} starts Node`);
  // It would look for Node on PATH.
  writeFileSync(main, parts.join('return [process.execPath, ['));
}

function copy(from, to, isWanted) {
  const filter = (path) => isWanted(relative(from, path));
  cpSync(from, join(folder, 'packages', to), { recursive: true, filter });
}

function npm(...args) {
  const quiet = ['--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'];
  node(npmProgram, ...args, '--ignore-scripts', '--global=false', '--prefer-offline', ...quiet);
}

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
