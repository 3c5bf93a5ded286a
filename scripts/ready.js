// Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work
// on a fresh clone.

import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

function run(program, ...args) {
  // Standard output stays clean for `npm start -- --json`.
  const { status } = spawnSync(program, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (changed('package-lock.json') > changed('node_modules/.package-lock.json')) {
  run('npm', 'ci', '--include=dev', '--ignore-scripts', '--global=false');
}
const sources = [...['src', 'rules', 'docker'].flatMap(filesIn), 'pipeline.schema.json', 'package-lock.json'];
if (sources.some((path) => changed(path) > changed('dist/built'))) run(process.execPath, 'scripts/build.js');
