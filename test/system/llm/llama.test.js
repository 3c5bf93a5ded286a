// The protocol, against a real llama.cpp server. CMBUILD_TEST_MODEL is a GGUF file, and llama-server is
// on the PATH: .ci/llama sets both up. So small a model says nothing about repair rates.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Project } from '../../rig.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';
import { freePort } from '../remote/servers.js';

const MODEL = process.env.CMBUILD_TEST_MODEL;

async function serve(t) {
  const port = await freePort();
  const flags = ['-m', MODEL, '--host', '127.0.0.1', '--port', port, '-c', 1024, '-np', 1, '-t', 1];
  flags.push('--chat-template-file', `${import.meta.dirname}/tools.jinja`);
  const server = spawn('llama-server', flags.map(String), { stdio: 'ignore' });
  t.after(() => server.kill('SIGKILL'));
  while (!(await fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined))?.ok) {
    assert.equal(server.exitCode, null, 'llama-server did not start');
    await sleep(100);
  }
  return { server, url: `http://127.0.0.1:${port}/v1` };
}

test('the agent calls tools through llama.cpp, fits its window, and replays without it', {
  skip: !MODEL && 'there is no model in CMBUILD_TEST_MODEL',
}, async (t) => {
  const { server, url } = await serve(t);
  const cells = [
    ...Array.from({ length: 150 }, (_cell, n) => `value_${n} = ${n} * ${n + 1}`),
    'import time\nbegan = time.clock()',
  ];
  const project = new Project(t, { 'old.ipynb': notebook(cells) });
  const settings = [
    'vars.base=[]',
    'vars.steps=1',
    `llm.default.base_url=${url}`,
    'llm.default.max_tokens=25',
    'llm.default.temperature=0',
  ];
  const revive = async (...flags) => {
    const args = [
      'revive',
      'old.ipynb',
      '--json',
      '--llm',
      'smollm2',
      '--tools',
      'edit',
      '--calling',
      'native',
      ...SHARED_STORE,
      ...flags,
    ];
    const { stdout, stderr } = await project.run([...args, ...settings.flatMap((each) => ['--set', each])]);
    const { notebooks, usage } = JSON.parse(stdout);
    assert.equal(notebooks[0].model?.rounds, 1, stderr);
    return { usage, result: notebooks[0] };
  };
  const first = await revive();
  assert.ok(
    first.usage.input_tokens > 200 && first.usage.input_tokens < 1024 && first.usage.output_tokens > 0,
  );

  server.kill('SIGKILL');
  const again = await revive('--offline', '--force');
  assert.deepEqual(again.result, first.result);
  assert.equal(again.usage.calls, 0);
  assert.ok(again.usage.replayed >= 2, 'the first request was too long, and a later one fitted');
});

for (const [api, path] of [
  ['chat', 'chat/completions'],
  ['responses', 'responses'],
])
  test(`doctor --llm finds llama.cpp's one model, and calls it at /${path}`, {
    skip: !MODEL && 'there is no model in CMBUILD_TEST_MODEL',
  }, async (t) => {
    const { url } = await serve(t);
    const profile = `{ model: null, api: ${api}, max_tokens: 20, temperature: 0 }`;
    const { stdout } = await new Project(t).run(
      ['doctor', '--llm', '--json', '--set', `llm.default=${profile}`],
      {
        env: { OPENAI_BASE_URL: url },
      },
    );
    const { checks, usage } = JSON.parse(stdout);
    assert.ok(checks[0].ok && checks[0].detail.includes(`${url}/${path} answered`), stdout);
    assert.deepEqual([checks.length, usage.unanswered], [3, undefined]);
  });
