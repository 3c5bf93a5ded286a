// What the installed package needs at run time.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { Project, ROOT } from './rig.js';

const { dependencies } = JSON.parse(readFileSync(`${ROOT}/package.json`));

test('dist/ imports only dependencies, since devDependencies are not installed with it', async () => {
  const { metafile } = await build({
    entryPoints: readdirSync(`${ROOT}/dist`, { recursive: true })
      .filter((path) => /\.c?js$/.test(path) && !path.includes('/assets/'))
      .map((path) => `${ROOT}/dist/${path}`),
    bundle: true,
    external: ['*'],
    format: 'esm',
    platform: 'node',
    outdir: 'unused',
    write: false,
    metafile: true,
    logLevel: 'error',
  });
  const packages = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports.map(({ path }) => path))
    .filter((path) => /^[@\w]/.test(path) && !isBuiltin(path))
    .map((path) => /^(@[^/]+\/)?[^/]+/.exec(path)[0]);
  assert.ok(packages.includes('execa'));
  assert.deepEqual([...new Set(packages.filter((name) => !(name in dependencies)))], []);
});

test('the licences of bundled libraries ship with them', () => {
  const text = readFileSync(`${ROOT}/dist/BUNDLED-LICENSES.txt`, 'utf8');
  for (const name of ['echarts', 'preact', 'openai', '@aws-sdk/client-s3', 'tree-sitter-python'])
    assert.ok(text.includes(`==== ${name} `), name);
});

test('a build with nothing to do does not load the engine', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': 'targets: { t: { out: [o], run: date > o } }' });
  project.write({
    '../spy.cjs': `const vm = require('node:vm');
      vm.Script = class extends vm.Script {
        constructor(code, options) { super(code, options); console.error(options.filename, this.cachedDataRejected); }
      };`,
  });
  const env = { NODE_OPTIONS: `--require ${project.base}/spy.cjs` };
  const loadsEngine = async () => {
    const { stderr } = await project.run([], { env });
    assert.match(stderr, /startup.cjs (false|undefined)/, 'V8 takes the compiled code that is meant for it');
    return stderr.includes('bundled/engine.cjs');
  };
  assert.equal(await loadsEngine(), true);
  await sleep(50);
  await loadsEngine();
  assert.equal(await loadsEngine(), false);
});
