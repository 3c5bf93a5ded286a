// Fuzzes what the engine, the command line and the server parse.

import assert from 'node:assert/strict';
import { after } from 'node:test';
import fc from 'fast-check';
import { readNotebook } from '../../dist/rules/notebook/reading/document.js';
import { outputBlocks } from '../../dist/rules/notebook/views/cells.js';
import { service } from '../../dist/rules/repo/service.js';
import { buildOptions } from '../../dist/src/cli/arguments.js';
import { findCommand } from '../../dist/src/cli/find-command.js';
import { parseArguments } from '../../dist/src/cli/parse-arguments.js';
import { jsonRows } from '../../dist/src/engine/plan/json-rows.js';
import { select } from '../../dist/src/engine/plan/selection.js';
import { itemName } from '../../dist/src/engine/step.js';
import { readPipeline } from '../../dist/src/operations/queries.js';
import { serve } from '../../dist/src/web/server.js';
import { Project } from '../rig.js';
import { asking } from '../system/web/serving.js';
import { fuzz } from './harness.js';
import { jsonTexts, shortAndLong, texts, values } from './inputs.js';

const project = new Project(undefined, {
  'pipeline.yaml': 'targets: { t: { each: { a: [1], b: [x] }, run: "echo @{each.a} @{each.b}" } }',
});
const pipeline = await readPipeline({ directory: project.dir });
// Its one allowed host is one that no request below can name, so no job starts.
const flags = { 'repo-host': ['no host'] };
const server = await serve(
  { directory: project.dir },
  { host: '127.0.0.1', port: 0, names: [], queue: 1, services: [service], flags },
);
after(() => server.close().then(() => project.dispose()));

const ROWS = ['{"id": 3.10, "a": "x\\"1.0", "n": NaN}\n{"id": 1e3}', '[{"id": "a", "n": [1.50]}]'];
fuzz('rows of JSON', shortAndLong(300, ROWS, ['\\"', '1.0', '[', '{"a":']), jsonRows);
fuzz(
  'rows of JSON, against JSON.parse',
  [[200, fc.dictionary(fc.string(), fc.jsonValue()).map((row) => JSON.stringify(row))]],
  (text) => assert.deepEqual(jsonRows(text), [JSON.parse(text)]),
);

fuzz(
  'a target and its item',
  shortAndLong(300, ['t:a=1,b=x', ':t', 't:b=x,y'], ['a=', ',b=', 't:']),
  (text) => select(pipeline, [text]),
);

fuzz("an item's name", shortAndLong(300, ['a/b.c', '../x'], ['..', '/']), (text) => {
  for (const part of itemName(text).split('/'))
    assert.ok(!/^\.{0,2}$|\p{Cc}/u.test(part) && Buffer.byteLength(part) < 256, part);
});

fuzz(
  'flags',
  [[300, texts(['t -j 4 --shard 1/2 --set a=b -nk'], ['--', '-j', '--shard', '--port'])]],
  async (text) => {
    const args = await parseArguments(await findCommand(text.split(' ')), () => {});
    return args && buildOptions(args);
  },
);

const ADDRESSES = ['https://github.com/a/b.git', 'git@gitlab.com:a/b', 'codeberg.org/a/b/'];
fuzz(
  "a repository's address",
  shortAndLong(500, ADDRESSES, ['@', '..', '%2e', 'other.invalid', ':1'], 500),
  (github_url) => {
    const request = service.accept({ github_url }, { flags: {} });
    assert.match(request.github_url, /^https:\/\/(github\.com|gitlab\.com|codeberg\.org)(\/[\w.~+-]+)+$/);
    assert.match(request.paper_id, /^\w[\w.-]{0,99}$/);
  },
);

const OUTPUTS = [
  [
    { output_type: 'stream', name: 'stdout', text: ['a\n'] },
    { output_type: 'error', ename: 'E', evalue: 'v' },
  ],
  [{ output_type: 'display_data', data: { 'image/png': 'AA==', 'text/html': ['<b>'], 'text/plain': 'p' } }],
];
fuzz("a cell's outputs", [[300, values(OUTPUTS, ['stream', 'error'])]], (outputs) =>
  outputBlocks(
    readNotebook('a.ipynb', Buffer.from(JSON.stringify({ cells: [{ cell_type: 'code', outputs }] }))).notebook
      .cells[0],
  ),
);

const ask = asking(server.url, server.token);
const plain = (text) => text.replace(/[^!-~]/g, '');
const PATHS = [
  '/pages/page?route=step/t:a=1,b=x&have=1',
  '/files/a/b.txt',
  '/jobs/1',
  '/score/P01',
  '/?token=a',
];
const requests = fc.record({
  path: texts(PATHS, ['%', '%00', '%ff', '..', '&route=']).map(
    (text) => `/${plain(text).replace(/^\//, '')}`,
  ),
  headers: fc.record(
    { host: texts(['localhost:1', '[::1]']).map(plain), origin: texts(['http://localhost']).map(plain) },
    { requiredKeys: [] },
  ),
});
const posts = jsonTexts([{ github_url: ADDRESSES[0], paper_id: 'P', title: 'T' }]).map((body) => ({
  path: '/score/quick',
  body,
}));
fuzz(
  'requests to the server',
  [
    [120, requests],
    [60, posts],
  ],
  async ({ path, ...options }) => {
    const { status, text } = await ask(path, options);
    assert.ok(status < 500 && status !== 202, text);
  },
);
