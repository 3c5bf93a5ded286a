// The total that a store has spent on models, and the budget's message.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project, until } from '../rig.js';
import { modelServer, refusal } from '../support/model-server.js';
import { study } from '../support/pilot.js';

const spentBy = async (project) => JSON.parse((await project.run(['cache', 'stats', '--json'])).stdout).spent;

test('each paid request is counted once, here and not where it is imported, and gc keeps the total', async (t) => {
  const { project, setItems } = await study(t, () => [100, 200]);
  await setItems(3).build(['--set', 'vars.models=[small,large]']);
  await project.build(['--force']);
  const wanted = {
    calls: 12,
    unanswered: 0,
    unpriced: 6,
    input_tokens: 120,
    output_tokens: 1800,
    dollars: 0.00906,
  };
  assert.equal((await project.run(['cache', 'export', '../all.tgz', 'ask'])).code, 0);
  const clone = new Project(
    t,
    Object.fromEntries(
      ['pipeline.yaml', 'items.csv', 'rules/ask.js'].map((name) => [name, project.read(name)]),
    ),
  );
  assert.equal((await clone.run(['cache', 'import', project.path('../all.tgz')])).code, 0);
  assert.equal((await clone.build(['--force'])).usage.replayed, 6);
  assert.equal((await spentBy(clone)).calls, 0);

  await setItems(1).build();
  assert.equal((await project.run(['cache', 'gc', '--max-size', '0'])).code, 0);
  assert.deepEqual(await spentBy(project), wanted);
  assert.match(
    (await project.run(['cache', 'stats'])).stdout,
    /spent +12 calls \(120 tokens in, 1800 out, \$0.00906\); 6 had no price/,
  );
});

test('a request that is under way when the build is killed counts, and one that is turned away does not', async (t) => {
  const replies = [refusal(429, { message: 'slow down' }), 'more', () => undefined];
  const hanging = await modelServer(t, (_body, number) => replies[number]);
  const { project, setItems } = await study(t, () => [100]);
  const build = setItems(1).start(['--set', `llm.small.base_url=${hanging.url}`]);
  await until(() => hanging.requests.length === 3);
  build.child.kill('SIGKILL');
  await build.ended;
  const { calls, unanswered, input_tokens, output_tokens } = await spentBy(project);
  assert.deepEqual([calls, unanswered, input_tokens > 100, output_tokens], [2, 1, true, 10]);
});

test("the budget's message gives what was spent, and what the next request needs", async (t) => {
  const { project, setItems } = await study(t, () => [36, 36, 36]);
  const reasonUnder = async (budget) =>
    (await project.build(['--set', `budget.${budget}`], { code: 1 })).reason('ask:model=small,row=0');
  setItems(1);
  assert.match(
    await reasonUnder('dollars=0.0007405'),
    /^the budget of \$0.0007405 allows no more requests: this build has spent \$0.00074, and the next prompt needs about \$0.0000\d+$/,
  );
  setItems(1, () => 7);
  assert.match(
    await reasonUnder('tokens=46'),
    /of 46 tokens .* has spent 46 tokens, and the next prompt needs about \d+ tokens$/,
  );
});
