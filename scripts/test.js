// Runs test/**/*.test.js, or the files and flags given. Node 20 expands no globs itself.

import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));
const given = process.argv.slice(2);
const all = readdirSync('test', { recursive: true }).filter((name) => name.endsWith('.test.js'));
const files = given.some((word) => !word.startsWith('-')) ? [] : all.map((name) => join('test', name));
const flags = ['--test', '--test-reporter=spec', `--test-concurrency=${Math.min(4, availableParallelism())}`];
process.exit(spawnSync(process.execPath, [...flags, ...given, ...files], { stdio: 'inherit' }).status ?? 1);
