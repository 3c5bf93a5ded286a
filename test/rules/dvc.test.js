// `cmbuild init` on a project that has a dvc.yaml.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';

const DVC = String.raw`
vars:
  - flags: -a -b
stages:
  prepare:
    cmd: sh prepare.sh data/raw.txt > data/clean.txt
    deps: [data/raw.txt, "s3://bucket/x"]
    params: [prepare.seed]
    outs:
      - data/clean.txt: { persist: true }
  train:
    foreach: $\{models}
    do:
      cmd:
        - cat data/clean.txt params.yaml > models/$\{item}.txt
        - printf '[%s]' $\{train.rate} $\{flags} "$\{flags}" $\{train} >> models/$\{item}.txt
      deps: [data/clean.txt]
      params: [train]
      outs: ["models/$\{item}.txt"]
  region:
    foreach: { uk: { n: 3 }, us: { n: 10 } }
    do:
      wdir: regions
      cmd: echo $\{key} $\{item.n} > $\{key}.txt
      metrics: ["$\{key}.txt": { cache: false }]
  grid:
    matrix: { size: [1, 2], kind: [{ w: a }, { w: b }] }
    cmd: echo $\{item.size} $\{item.kind.w} > grid/$\{key}.txt
    outs: ["grid/$\{key}.txt"]
  report:
    frozen: true
    cmd: cat models/* regions/* grid/* | wc -l > report.txt
    deps: [models, regions, grid]
    outs: [report.txt]
`.replaceAll('$\\{', '${');

test('stages, params, foreach and matrix are converted, and the rest is listed', async (t) => {
  const project = new Project(t, {
    'dvc.yaml': DVC,
    'params.yaml':
      'models: [a, b]\nprepare: { seed: 1, split: 2 }\ntrain: { rate: 0.10, deep: { on: true, off: false } }\n',
    'prepare.sh': 'cat "$1" params.yaml',
    'data/raw.txt': 'raw\n',
  });
  const { stdout } = await project.run(['init']);
  assert.match(stdout, /5 targets.*Not carried over:.*persist.*s3:\/\/bucket\/x.*frozen/s);
  assert.equal((await project.build()).ran.length, 10);
  assert.equal(project.read('data/clean.txt'), 'raw\nprepare:\n  seed: 1\n  split: 2\n');
  assert.match(project.read('models/b.txt'), /\[0.10\]\[-a\]\[-b\]\[-a -b\]\[--rate\]\[0.10\]\[--deep.on\]$/);
  assert.deepEqual([project.read('regions/us.txt'), project.read('grid/2-kind1.txt')], ['us 10\n', '2 b\n']);

  project.edit('params.yaml', '0.10', '0.2');
  assert.deepEqual((await project.build()).ran, ['report', 'train:a', 'train:b']);
  project.edit('params.yaml', '[a, b]', '[a, b, c]');
  assert.deepEqual((await project.build()).ran, ['report', 'train:c']);
});
