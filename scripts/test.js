// Runs test/**/*.test.js, or the files and flags given. Node 20 expands no globs itself.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));
const given = process.argv.slice(2);
const all = readdirSync('test', { recursive: true }).filter((name) => name.endsWith('.test.js'));
const files = given.some((word) => !word.startsWith('-')) ? [] : all.map((name) => join('test', name));
const flags = ['--test', '--test-reporter=spec', `--test-concurrency=${Math.min(4, availableParallelism())}`];
// The tests of the rules share this store, so that each Python environment is installed once.
const lent = process.env.CMBUILD_TEST_STORE;
const store = lent ?? mkdtempSync(join(tmpdir(), 'cmbuild-test-store-'));
const env = { ...process.env, CMBUILD_TEST_STORE: store };
// Node takes 0.2 s to read these at each start, and cmbuild reads SSL_CERT_FILE itself when it needs them.
if (env.NODE_EXTRA_CA_CERTS === env.SSL_CERT_FILE) delete env.NODE_EXTRA_CA_CERTS;
const { status } = spawnSync(process.execPath, [...flags, ...given, ...files], { stdio: 'inherit', env });
if (!lent) rmSync(store, { recursive: true, force: true });
process.exit(status ?? 1);
