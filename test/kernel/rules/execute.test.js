// notebook.execute: errors, limits, and the files that a notebook sees.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { executing, notebook, printed, SHARED_STORE } from '../../support/notebooks.js';

const runOf = (project, item) => project.json(`outputs/execute/${item}/run.json`);
const pick = (object, ...names) => names.map((name) => object[name]);

test('a notebook goes on after errors, and only errored ones are retried', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': executing(),
    'nb/it\'s "bad" & é.ipynb': notebook([
      'x = 6',
      { cell_type: 'markdown', source: 'text' },
      '1 / 0',
      'input()',
      'print(x * 7); f = open("left open.txt", "w"); n = f.write("kept")',
    ]),
    'nb/good.py': 'import sys, debugpy\nprint(__name__, __file__)\nsys.exit(0)\n',
    'nb/cut.ipynb': '{"cells": [',
  });
  const bad = 'it\'s "bad" & é';
  await project.build(SHARED_STORE);
  const run = runOf(project, bad);
  assert.deepEqual(pick(run, 'status', 'exit_status', 'first_error', 'cells_run', 'files'), [
    'error',
    1,
    'ZeroDivisionError: division by zero',
    4,
    ['nb/left open.txt'],
  ]);
  assert.deepEqual(
    run.errors.map((error) => [error.cell, error.type]),
    [
      [3, 'ZeroDivisionError'],
      [4, 'StdinNotImplementedError'],
    ],
  );
  assert.deepEqual(
    [printed(project, bad).at(-1), project.read(`outputs/execute/${bad}/files/nb/left open.txt`)],
    ['42', 'kept'],
  );
  assert.match(project.read(`outputs/execute/${bad}/log.txt`), /--- cell 3\n.*division by zero/s);
  assert.deepEqual([runOf(project, 'good').status, runOf(project, 'cut').status], ['ok', 'unreadable']);
  assert.match(printed(project, 'good')[0], /^__main__ good.py/);

  assert.deepEqual((await project.build(SHARED_STORE)).steps, []);
  assert.deepEqual((await project.build([...SHARED_STORE, '--retry', 'errored'])).ran, [
    'execute:cut',
    `execute:${bad}`,
  ]);
});

test('a dead kernel and the memory limit are reported differently', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': executing('resources: { memory: 400M }'),
    'nb/crash.ipynb': notebook(['print("before")', 'import ctypes; ctypes.string_at(0)', 'print("after")']),
    'nb/killed.ipynb': notebook(['import os; os.kill(os.getpid(), 9)']),
    'nb/greedy.ipynb': notebook(['import time\nheld = b"x" * 600_000_000\ntime.sleep(600)']),
  });
  await project.build([...SHARED_STORE, '-j4']);
  assert.deepEqual(pick(runOf(project, 'crash'), 'status', 'reason'), [
    'kernel_died',
    'the kernel died in cell 2 (SIGSEGV)',
  ]);
  assert.deepEqual([printed(project, 'crash')[0], printed(project, 'crash')[2]], ['before', '']);
  assert.deepEqual(pick(runOf(project, 'killed'), 'status', 'exit_status'), ['kernel_died', 137]);
  assert.equal(runOf(project, 'greedy').status, 'out_of_memory');
});

test('a slow cell is ended at its limit, even if it ignores interrupts', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': executing('with: { cell_timeout: 2 }'),
    'nb/deaf.ipynb': notebook([
      'import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\ntime.sleep(600)',
    ]),
  });
  await project.build(SHARED_STORE);
  assert.deepEqual(pick(runOf(project, 'deaf'), 'status', 'reason'), [
    'timeout',
    'reached the limit of 2 s for one cell in cell 1',
  ]);
});

test('a result that reached a limit is not reused under a higher one', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': executing('timeout: 2'),
    'nb/slow.ipynb': notebook(['import time; time.sleep(3)']),
  });
  const limit = (seconds) => project.build([...SHARED_STORE, '--set', `targets.execute.timeout=${seconds}`]);
  await limit(2);
  assert.equal(runOf(project, 'slow').status, 'timeout');
  assert.deepEqual((await limit(1)).ran, []);
  assert.deepEqual([(await limit(600)).ran, runOf(project, 'slow').status], [['execute:slow'], 'ok']);
  assert.deepEqual((await limit(900)).ran, []);
});

test('a notebook sees its own files, and a sibling only if it runs it', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': executing('in: { notebook: "@{each.notebook}", files: [nb, data] }'),
    'nb/first.ipynb': notebook([
      '%run setup.py',
      'print(value, open("../data/a.txt").read()); n = open("../data/a.txt", "w").write("spoilt")',
    ]),
    'nb/second.ipynb': notebook(['import os; print(os.listdir())']),
    'nb/setup.py': 'value = 5\n',
    'data/a.txt': 'text',
  });
  await project.build(SHARED_STORE);
  assert.deepEqual(
    [printed(project, 'first')[1], printed(project, 'second')[0], project.read('data/a.txt')],
    ['5 text', "['second.ipynb']", 'text'],
  );
  project.write({ 'nb/setup.py': 'value = 6\n' });
  assert.deepEqual((await project.build(SHARED_STORE)).ran, ['execute:first', 'execute:setup']);
});

for (const trusted of [false, true]) {
  test(
    `Kaggle's data is wherever notebooks look for it${trusted ? ', without the sandbox too' : ''}`,
    trusted ? {} : needsSandbox(),
    async (t) => {
      const places = ['../input', '../input/tickets', '/kaggle/input', '/kaggle/input/tickets'];
      const project = new Project(t, {
        'pipeline.yaml': executing(
          `in: { notebook: "@{each.notebook}", data: public }\nwith: { layout: kaggle, competition: tickets }\n${trusted ? 'trusted: true' : ''}`,
        ),
        'public/train.csv': `id\n${trusted}\n`,
        'nb/a.ipynb': notebook([
          ...places.map(
            (place) =>
              `import zipfile\nprint(open("${place}/train.csv").read() == zipfile.ZipFile("${place}/train.csv.zip").read("train.csv").decode() == zipfile.ZipFile("${place}/train.zip").read("train.csv").decode())`,
          ),
          'n = open("/kaggle/working/submission.csv", "w").write("done")',
        ]),
      });
      await project.build(SHARED_STORE);
      assert.deepEqual(
        [printed(project, 'a'), runOf(project, 'a').files],
        [['True', 'True', 'True', 'True', ''], ['submission.csv']],
      );
    },
  );
}
