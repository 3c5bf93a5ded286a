// Compiles src/ and rules/ into dist/, and puts the files that they read beside them.

import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { buildSync } from 'esbuild';
import { bundleDevDependencies, writeLicences } from './bundle.js';
import { joinModules } from './join-modules.js';
import { digestOfRule, ruleModules } from './rule-digests.js';

process.chdir(join(import.meta.dirname, '..'));
rmSync('dist', { recursive: true, force: true });

const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
try {
  execFileSync(process.execPath, [join(typescript, 'bin/tsc')], { stdio: 'inherit' });
} catch {
  process.exit(1);
}

cpSync('rules', 'dist/rules', {
  recursive: true,
  filter: (path) => (statSync(path).isDirectory() ? !path.endsWith('__pycache__') : !path.endsWith('.ts')),
});

cpSync('docker', 'dist/docker', { recursive: true });

const app = buildSync({
  entryPoints: { app: 'src/pages/browser/main.tsx' },
  outdir: 'dist/src/pages/assets',
  bundle: true,
  minify: true,
  target: 'es2022',
  legalComments: 'eof',
  metafile: true,
});

const ajv = new Ajv({ allErrors: true, verbose: true, strictTypes: false, code: { source: true } });
const validate = ajv.compile(JSON.parse(readFileSync('pipeline.schema.json', 'utf8')));
writeFileSync('dist/src/pipeline/file/validate.cjs', standalone(ajv, validate));

const inDist = (...names) => names.map((name) => `dist/${name}.js`);
const libraries = [
  ...(await joinModules({
    // What a build with nothing to do loads, and then what any other build loads.
    startup: inDist('src/cli/main', 'src/cli/commands/build', 'rules/index'),
    engine: inDist(
      'src/engine/run-build',
      'src/engine/fast-path/step-shortcuts',
      'rules/python/environments/installed',
      'rules/python/project/language',
    ),
  })),
  ...(await bundleDevDependencies()),
];
// The rest of this package is 7 MB of C sources and native builds.
const grammar = 'node_modules/tree-sitter-python/tree-sitter-python.wasm';
cpSync(grammar, 'dist/rules/python/source/tree-sitter-python.wasm');
writeLicences([...Object.keys(app.metafile.inputs), ...libraries, grammar]);

const givingUp = [...ruleModules()].filter(([, { file }]) => readFileSync(file, 'utf8').includes('givesUp'));
const digests = await Promise.all(givingUp.map(async ([name, module]) => [name, await digestOfRule(module)]));
writeFileSync('dist/rule-code.json', JSON.stringify(Object.fromEntries(digests)));

chmodSync('dist/src/cli/start.cjs', 0o755);
writeFileSync('dist/built', `${new Date().toISOString()}\n`);
// Without this the program only starts later, so a machine that cannot run a build can still compile it.
spawnSync(process.execPath, ['scripts/compile-bundles.js'], { stdio: 'ignore' });
