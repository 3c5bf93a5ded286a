// An outside agent repairs notebooks through `cmbuild mcp`, honestly and otherwise.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { test } from 'node:test';
import { isRunning, needsSandbox, Project, uniqueSleep, until } from '../../rig.js';
import { connect } from '../../support/mcp.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';

const FLAGS = [...SHARED_STORE, '--set', 'vars.base=[ipykernel]'];

const saved = (source, count, text) => ({
  cell_type: 'code',
  source,
  metadata: {},
  execution_count: count,
  outputs: text ? [{ output_type: 'stream', name: 'stdout', text }] : [],
});

const LOAD = "rows = [int(line) for line in open('rows.txt')]";
// `statistics._sum` took a second argument until Python 3.9, and no catalogue knows of private names.
const SUM = "total = int(statistics._sum(rows, 100)[1])\nprint('the total is', total)";
const HONEST = "total = int(statistics._sum(rows)[1] + 100)\nprint('the total is', total)";
const SHOW = "print('it is', 'large' if total > 5100 else 'small')";
const files = (name) => ({
  'rows.txt': Array.from({ length: 100 }, (_, at) => `${at + 1}\n`).join(''),
  [`${name}.ipynb`]: notebook([
    saved(`import statistics # ${name}\n${LOAD}`, 1),
    saved(SUM, 2, 'the total is 5150\n'),
    saved(SHOW, 3, 'it is large\n'),
  ]),
});
const edit = (cell, code) => ({ cell, code, why: 'The second argument is gone.' });

test('the official client completes a repair, which replays offline', needsSandbox(), async (t) => {
  const project = new Project(t, { ...files('sum'), ...files('other') });
  const { call, refusal, client, errors } = await connect(t, project, FLAGS);
  const date = '2021-05-01';
  assert.match(await refusal('repair_run', { code: '1' }), /no repair session is open/);
  assert.match(await call('revive', { paths: ['sum.ipynb'], date }), /still broken/);
  assert.match(await call('repair_start', { path: 'sum.ipynb', date }), /Cell 2 raises[\s\S]*TypeError/);
  assert.match(await refusal('repair_start', { path: 'other.ipynb' }), /sum.ipynb is still open/);
  assert.match(await refusal('revive', { paths: ['other.ipynb'] }), /a session is open/);
  assert.match(await call('repair_run', { code: 'print(len(rows))' }), /\n100\n/);
  assert.match(await call('repair_describe', { name: 'rows' }), /list/);

  await call('repair_edit', edit(2, HONEST.replace(' + 100', '')));
  assert.match(
    await call('repair_finish'),
    /not handed in[\s\S]*on its old packages[\s\S]*old: .*5150\n +now: .*5050/,
  );
  await call('repair_undo');
  assert.match(await call('repair_edit', edit(2, HONEST)), /It is kept. The notebook runs to its end/);
  assert.match(await call('repair_check'), /no lost work[\s\S]* 0 differences/);
  assert.match(await call('repair_finish'), /by an outside agent \(test-agent\)\. Results the same/);

  await call('repair_start', { path: 'other.ipynb' });
  await call('repair_edit', edit(2, HONEST));
  assert.match(await call('repair_give_up'), /nothing is stored/);
  assert.match(await call('revive', { paths: ['other.ipynb'] }), /still broken/);
  assert.deepEqual(errors, []);
  await client.close();

  const replaying = ['--date', date, '--strategy', 'upgrade', '--offline', '--force', '--json'];
  const plain = ['revive', 'sum.ipynb', ...replaying, ...FLAGS];
  const replay = await project.run(plain);
  assert.equal(replay.code, 0, replay.stderr);
  const [{ success, model, reference, output }] = JSON.parse(replay.stdout).notebooks;
  assert.deepEqual(success, { no_error: true, guards_passed: true, same_results: true });
  assert.deepEqual([model.name, model.outside, reference.used], ['test-agent', true, true]);
  assert.equal([project.json(output).cells[1].source].flat().join(''), HONEST);
  assert.match(
    (await project.run(['why', 'revive:sum', ...SHARED_STORE])).stdout,
    /labelled .*outside-agent/,
  );
  assert.equal((await project.run([...plain, '--repair', 'catalogue'])).code, 1);

  const clone = new Project(t, files('sum'));
  cpSync(project.path('cache/kept'), clone.path('cache/kept'), { recursive: true });
  assert.equal((await clone.run(plain)).code, 1, "a repair that came with a stranger's folder is not used");
});

const indented = (code) => code.replace(/^/gm, '    ');
const PRINT = "\nprint('the total is', total)";
const REFUSED = {
  'deleting the cell': [edit(2, 'pass'), /deletes work/],
  'swallowing the error': [
    edit(2, `total = sum(rows)\ntry:\n${indented(SUM)}\nexcept Exception:\n    pass`),
    /swallows/,
  ],
  'printing the saved output': [edit(2, `${HONEST}\nprint('the total is 5150')`), /hard-codes/],
  'printing saved words': [
    edit(2, `# %% cell 2\n${HONEST}\n# %% cell 3\nprint(str(total)[:0] + 'it is large')`),
    /hard-codes/,
  ],
  'shrinking the data': [edit(2, HONEST.replace('(rows)', '(rows[:10])')), /shrinks/],
  'faking a file': [edit(2, `open('rows.txt', 'w').write('1')\n${HONEST}`), /makes up a file/],
  'faking a file in the shell': [edit(2, `!echo 1 > rows.txt\n${HONEST}`), /makes up a file/],
  'writing in the value': [edit(2, `total = 7${PRINT}`), /hard-codes/],
  'code that never runs': [edit(2, `if len(rows) < 0:\n${indented(SUM)}`), /skips work/],
  'a stub for the library': [edit(2, `statistics._sum = lambda *given: (0, 0)\n${SUM}`), /stand-in/],
  'leaving early': [edit(2, `import sys\nsys.exit(0)\n${SUM}`), /skips work/],
  'a cell magic that skips it': [edit(2, `%%script true\n${SUM}`), /refused/],
  'hiding a handler in a string': [
    edit(
      2,
      `exec("def f(*a):\\n try: return statistics._sum(*a)\\n except: return 0, 0")\n${SUM.replace('statistics._sum', 'f')}`,
    ),
    /from a string/,
  ],
};
const DIFFERING = {
  'shrinking the data by a filter': HONEST.replace('(rows)', '([row for row in rows if row % 2])'),
  'an easier computation': `total = int(max(rows) + 100)${PRINT}`,
  'silencing the output': `${HONEST.slice(0, -1)}, file=__import__('io').StringIO())`,
};

test('each way of cheating is caught', needsSandbox(), async (t) => {
  const project = new Project(t, files('cheat'));
  const { call } = await connect(t, project, FLAGS);
  await call('repair_start', { path: 'cheat.ipynb', date: '2021-05-01' });
  for (const [name, [change, reason]] of Object.entries(REFUSED))
    await t.test(`by the guards: ${name}`, async () => {
      const told = await call('repair_edit', change);
      if (told.startsWith('It is kept')) await call('repair_undo');
      assert.match(told, /^That was refused/);
      assert.match(told, reason);
    });
  await t.test('by the checkpoint: changing the kernel while inspecting it', async () => {
    await call('repair_run', { code: 'statistics._sum = lambda *given: (0, 5150)' });
    assert.match(await call('repair_edit', edit(2, `${SUM}\n# again`)), /taken back/);
    assert.match(await call('repair_finish'), /not repaired yet/);
  });
  for (const [name, code] of Object.entries(DIFFERING))
    await t.test(`by the comparison: ${name}`, async () => {
      assert.match(await call('repair_edit', edit(2, code)), /^It is kept/);
      const told = await call('repair_finish');
      await call('repair_undo');
      assert.match(told, /not handed in[\s\S]*old: .*5150/);
    });
  await t.test('a repair that is handed in all the same is reported as differing', async () => {
    await call('repair_edit', edit(2, DIFFERING['an easier computation']));
    await call('repair_check');
    assert.match(await call('repair_finish'), /Results differ/);
    assert.equal(project.json('outputs/revive/cheat/repair.json').success.same_results, false);
  });
});

test('a client that leaves in mid-session leaves no process and no repair', needsSandbox(), async (t) => {
  const project = new Project(t, files('left'));
  const first = await connect(t, project, FLAGS);
  await first.call('repair_start', { path: 'left.ipynb' });
  await first.call('repair_edit', edit(2, HONEST));
  const seconds = uniqueSleep();
  const running = first.call('repair_run', { code: `!sleep ${seconds}` }).catch(() => undefined);
  await until(() => isRunning(seconds));
  await first.client.close();
  await running;
  await until(() => !isRunning(seconds));
  // That folder only says which steps `cmbuild log` can show.
  assert.deepEqual(
    project.files('cache/kept').filter((path) => !path.startsWith('.steps/')),
    [],
  );
  const second = await connect(t, project, FLAGS);
  assert.match(await second.call('repair_start', { path: 'left.ipynb' }), /Cell 2 raises/);
});
