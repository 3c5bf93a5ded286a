// Runs one tier of the tests, or the files given. docs/testing.md describes the tiers.
// Usage: node scripts/test.js quick|kernel|system [FLAGS FOR node --test] [FILES]

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, relative } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));
const [tier, ...words] = process.argv.slice(2);
const flags = words.filter((word) => word.startsWith('-'));
const given = words.filter((word) => !word.startsWith('-'));

const tierOf = (path) => /^(kernel|system)\//.exec(relative('test', path))?.[1] ?? 'quick';
const filesOf = (wanted) =>
  readdirSync('test', { recursive: true })
    .map((name) => join('test', name))
    .filter((path) => path.endsWith('.test.js') && tierOf(path) === wanted);

// The tests of the rules share this store, so that each Python environment is installed once.
const store = process.env.CMBUILD_TEST_STORE ?? mkdtempSync(join(tmpdir(), 'cmbuild-test-store-'));
const env = { ...process.env, CMBUILD_TEST_STORE: store };
// Node takes 0.2 s to read these at each start, and cmbuild reads SSL_CERT_FILE itself when it needs them.
if (env.NODE_EXTRA_CA_CERTS === env.SSL_CERT_FILE) delete env.NODE_EXTRA_CA_CERTS;

const files = given.length > 0 ? given : filesOf(tier);
// The system tier also runs the quick tests, with the real program in place of the library.
if (tier === 'system' && given.length === 0) files.push(...filesOf('quick'));
if (tier === 'quick' && files.every((path) => tierOf(path) === 'quick')) env.CMBUILD_TEST_IN_PROCESS = '1';

const reporters = [['spec', 'stdout']];
if (env.CMBUILD_TEST_SKIPS)
  reporters.push(['./scripts/skip-reporter.js', join(env.CMBUILD_TEST_SKIPS, tier)]);
if (env.CMBUILD_TEST_FAILURES)
  reporters.push(['./scripts/failure-reporter.js', join(env.CMBUILD_TEST_FAILURES, String(process.pid))]);

const args = [
  '--test',
  // One more than the processors, since tests also wait for servers, registries and time limits.
  `--test-concurrency=${Math.min(4, availableParallelism() + 1)}`,
  ...reporters.flatMap(([name, to]) => [`--test-reporter=${name}`, `--test-reporter-destination=${to}`]),
];
const { status } = spawnSync(process.execPath, [...args, ...flags, ...files], { stdio: 'inherit', env });
if (!process.env.CMBUILD_TEST_STORE) rmSync(store, { recursive: true, force: true });
process.exit(status ?? 1);
