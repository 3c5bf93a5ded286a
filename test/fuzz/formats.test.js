// Fuzzes the readers of cmbuild's own file formats and protocols.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { after, test } from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';
import Docker from 'dockerode';
import { pack } from 'tar-stream';
import { parse } from 'yaml';
import { FORMATS } from '../../dist/src/llm/dialect.js';
import { fieldsIn } from '../../dist/src/llm/formats/reply.js';
import { fieldsOf, mismatches } from '../../dist/src/lock/fields.js';
import { LockFile, lockText } from '../../dist/src/lock/lock-file.js';
import { encodeActionResult, recordIn } from '../../dist/src/remote/action-result.js';
import { readArchive } from '../../dist/src/remote/archive.js';
import { CorruptEntry, resultPath } from '../../dist/src/remote/backend.js';
import { readRecordText } from '../../dist/src/remote/result-record.js';
import { followProgress, standardOutput } from '../../dist/src/runtime/docker/streams.js';
import { gpusIn } from '../../dist/src/runtime/gpus.js';
import { BatchJob } from '../../dist/src/runtime/slurm/batch-job.js';
import { failureIn, noticesIn, statesIn } from '../../dist/src/runtime/slurm/job-states.js';
import { Journal } from '../../dist/src/store/disk/journal.js';
import { blobsOf } from '../../dist/src/store/results.js';
import { Store, withChecksum } from '../../dist/src/store/store.js';
import { alignColumns } from '../../dist/src/text/columns.js';
import { decodeLossy, decodeText } from '../../dist/src/text/decode.js';
import { netrcLogin } from '../../dist/src/text/logins.js';
import { parseSheet } from '../../dist/src/text/sheet.js';
import { suggest } from '../../dist/src/text/suggest.js';
import { parseTable } from '../../dist/src/text/table.js';
import { formatDuration, formatSize, parseDuration, parseSize } from '../../dist/src/text/units.js';
import { Project, ROOT } from '../rig.js';
import { fuzz } from './harness.js';
import { damaged, jsonTexts, shortAndLong, texts, values } from './inputs.js';

const project = new Project({ after }, { 'job/started': '' });

fuzz(
  'durations and sizes',
  shortAndLong(175, ['1h30m', '1.5 GiB', '90'], ['ms', 'min', '9', '1e9']),
  (text) => {
    const [seconds = 0, bytes = 0] = [parseDuration(text), parseSize(text)];
    assert.match(`${formatDuration(seconds)} ${formatSize(bytes)}`, /^\d.*[sm] \d.*B$/);
  },
);

fuzz(
  'encodings and escape sequences',
  [
    [70, damaged(Buffer.from('\ufeffé,💥\r\n', 'utf16le'))],
    ...shortAndLong(70, ['a\u001b[1;31mb\r\n'], ['\u001b[']),
  ],
  (given) => {
    const text = decodeLossy(Buffer.from(given));
    assert.match(alignColumns([[text]]), /^\P{Cc}*\n$/u);
    suggest(text, [`${text}x`]);
    assert.equal(decodeText(Buffer.from(given)), text);
  },
);

const TABLES = ['Title\n\nid,"a ""b""",c\r\n1,"x\ny",2\n,,\n', '```csv\nsep=;\nid;n\na;0,5\n```\n'];
fuzz('tables', shortAndLong(70, TABLES, ['```', 'id', 'a,', '""'], 20_000), (text) => {
  const { columns, rows } = parseTable(Buffer.from(text), 'id');
  assert.ok(rows.every((cells) => cells.length === columns.length));
});

const SHEETS = [...TABLES, '# May\n#id,n\na,1\n#b,2\n"Total",3\n#id,n\nmean,\n'];
fuzz('sheets', shortAndLong(100, SHEETS, ['#', '#id,n\n', '\n#a,1', 'sum,1\n', '""'], 20_000), (text) => {
  const { columns, rows } = parseSheet(Buffer.from(text), 'id');
  assert.ok(rows.every((cells) => cells.length === columns.length));
});

const COMPARED = ['{"loss": NaN, "a": [1.5e3, {"b": "x\\" 2"}]}', 'name,score\nx,0.5\n'];
fuzz(
  'files that verify compares',
  shortAndLong(50, COMPARED, ['\\"', 'NaN', '1', '{"a":'], 20_000),
  async (text) => {
    for (const name of ['a.json', 'a.jsonl', 'a.csv', 'a.txt']) {
      const fields = (await fieldsOf(name, Buffer.from(text))) ?? {};
      assert.deepEqual(mismatches(fields, fields, { relative: 0.1, absolute: 0 }), []);
    }
  },
);

const LOCK = lockText({
  targets: ['t'],
  answers: [{ question: { ask: 'x' }, answer: [1] }],
  active: { packages: ['a==1'], editable: { a: { path: 'a' }, b: { listing: 'x' } } },
  environments: { e: 'active' },
  steps: {
    t: { key: 'k', finished: 'x', seconds: 1, files: { o: { sha256: 'f', size: 1, values: { a: 1 } } } },
  },
});
fuzz(
  'cmbuild.lock',
  [
    ...shortAndLong(35, [LOCK], ['&a [*a]', '*a', '!x ', '!!binary ', '<<<<<<< '], 20_000),
    [50, jsonTexts([parse(LOCK)])],
  ],
  (text) => {
    const sources = { project: {}, look: () => ({ kind: 'file' }), read: () => Buffer.from(text) };
    const { steps, active } = new LockFile(sources).read();
    for (const { sha256, size, values = {} } of Object.values(steps).flatMap(({ files }) =>
      Object.values(files),
    )) {
      assert.deepEqual([typeof sha256, typeof size, typeof values], ['string', 'number', 'object']);
      assert.ok(Object.values(values).every((value) => value === null || typeof value !== 'object'));
    }
    for (const { path, listing } of Object.values(active?.editable ?? {}))
      assert.equal(typeof (path ?? listing), 'string');
  },
);

const [[RECORD_PATH, RECORD_TEXT]] = Object.entries(
  JSON.parse(readFileSync(`${ROOT}/test/store/format-1.json`, 'utf8')),
).filter(([path]) => path.includes('results'));
const KEY = /\w{64}/.exec(RECORD_PATH)[0];
const RECORD = JSON.parse(RECORD_TEXT).record;

fuzz(
  'remote records',
  [
    [105, jsonTexts([RECORD], ['../x', '/x', 'a/']).map((body) => withChecksum(KEY, body))],
    [35, texts([RECORD_TEXT])],
  ],
  (text) => {
    const result = readRecordText(KEY, text);
    if (!result) throw new Error('it is damaged');
    assert.ok(blobsOf(result).every((digest) => /^\w{64}$/.test(digest)));
    assert.ok(result.files.every(({ path }) => !/^(\.\.)?\//.test(path)));
  },
);

fuzz("Bazel's action results", [[105, damaged(encodeActionResult(RECORD_TEXT, RECORD))]], (bytes) => {
  try {
    assert.equal(typeof recordIn(bytes), 'string');
  } catch (error) {
    assert.ok(error instanceof CorruptEntry, error.stack);
  }
});

const ARCHIVE = Buffer.from(readFileSync(`${ROOT}/test/store/archive-1.base64`, 'utf8'), 'base64');
const store = new Store(project.path('cache'), true);
after(() => store.close());
const imported = (bytes) => {
  writeFileSync(project.path('a.tar.gz'), bytes);
  return readArchive(project.path('a.tar.gz'), store);
};
fuzz(
  'archives',
  [
    [5, damaged(ARCHIVE)],
    [15, damaged(gunzipSync(ARCHIVE)).map((tar) => gzipSync(tar))],
  ],
  imported,
);
fuzz(
  "archives' notes",
  [
    [10, jsonTexts([{ format: 1, steps: {} }])],
    [5, texts(['{"format":1}'])],
  ],
  async (note) => {
    const archive = pack();
    archive.entry({ name: 'cmbuild-archive.json' }, note);
    archive.entry({ name: resultPath(KEY) }, RECORD_TEXT);
    archive.finalize();
    await imported(gzipSync(Buffer.concat(await Readable.from(archive).toArray())));
  },
);

const journal = new Journal(project.path('journal'));
for (const key of ['a', 'b', 'a']) journal.set(key, `${key} value`);
journal.close();
fuzz('journals', shortAndLong(35, [project.read('journal')], [], 1_000_000), (text) => {
  const read = new Journal(project.write({ journal: text }).path('journal'));
  for (const key of ['a', ...read.keys()]) assert.ok([undefined, `${key} value`].includes(read.get(key)));
});

fuzz("a store's marker", [[20, texts(['{"format":1,"id":"80160c3f"}\n'], ['99'])]], (text) => {
  assert.match(
    new Store(project.write({ 's/store.json': text }).path('s'), false).id,
    /^([0-9a-f]{8}|none)$/,
  );
});

fuzz(
  '.netrc',
  shortAndLong(70, ['machine a login b password c\ndefault login d'], ['machine ', 'login ']),
  (text) => {
    assert.match(netrcLogin(text, 'a') ?? 'x:', /^\S+:\S*$/);
  },
);

const SLURM = [
  'train-1a2b 3 RUNNING\ntrain-1a2b N/A OUT_OF_MEMORY\n',
  'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2024-01-01 DUE TO PREEMPTION ***\nsh: srun: not found\n',
];
fuzz("Slurm's words", shortAndLong(105, SLURM, ['*** JOB ', 'srun: ', 'slurmstepd']), (text) => {
  assert.ok([...statesIn(text).keys()].every((name) => /^\S+ \S+$/.test(name)));
  for (const failure of [failureIn(text), failureIn(noticesIn(text))])
    assert.ok([undefined, 'memory', 'timeout'].includes(failure) || failure instanceof Error);
});

fuzz(
  "a batch job's files",
  shortAndLong(35, ['0 1700000000.5 1700000003.25 none', 'train-1a2b 3'], ['9']),
  (text) => {
    project.write({ 'job/exit': text, 'job/ticket': text });
    const { finish = { seconds: 0 }, jobId = { index: 0 } } = new BatchJob(project.path('job'));
    assert.ok(Number.isFinite(finish.seconds) && Number.isFinite(jobId.index));
  },
);

fuzz(
  "nvidia-smi's listing",
  shortAndLong(70, ['0, GPU-ab12, NVIDIA A100\n1, GPU-cd34, NVIDIA A100\n', '1,GPU-ab']),
  (text) => {
    for (const { id } of [...gpusIn(text, undefined), ...gpusIn('0, GPU-ab12, A100', text)])
      assert.match(id, /^(\d+|(GPU|MIG)-\S+)$/);
  },
);

const { modem } = new Docker({ socketPath: project.path('unused.sock') });
const FRAMES = Buffer.from('\x01\0\0\0\0\0\0\x03out\x02\0\0\0\0\0\0\x03err', 'latin1');
fuzz("Docker's frames", [[35, damaged(FRAMES)]], async (bytes) => {
  const read = async (chunks) =>
    Buffer.concat(await Readable.from(standardOutput(modem, chunks, () => undefined)).toArray());
  assert.deepEqual(await read([...bytes].map((byte) => Buffer.of(byte))), await read([bytes]));
});

const PROGRESS = [
  { stream: 'Step 1' },
  { status: 'Downloading', id: 'a', progressDetail: { current: 1, total: 2 } },
];
fuzz(
  "Docker's progress",
  [
    [35, jsonTexts([...PROGRESS, { errorDetail: { message: 'no' } }])],
    [20, texts(PROGRESS.map((each) => JSON.stringify(each)))],
  ],
  (text) =>
    followProgress(Readable.from([text]), {
      log: (line) => assert.equal(typeof line, 'string'),
      notify: () => undefined,
    }),
);

const COMPLETION = {
  choices: [
    {
      finish_reason: 'stop',
      message: {
        content: 'x',
        refusal: null,
        tool_calls: [{ id: 'a', function: { name: 'f', arguments: '{}' } }],
      },
    },
  ],
  usage: { prompt_tokens: 1, completion_tokens: 1 },
};
const RESPONSE = {
  status: 'completed',
  output: [
    { type: 'reasoning', encrypted_content: 'x' },
    { type: 'message', content: [{ type: 'output_text', text: 'a' }] },
    { type: 'function_call', call_id: 'a', name: 'f', arguments: '{}' },
  ],
  usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
};
const REQUEST = { model: 'm', messages: [], tools: [], parameters: {} };
fuzz("models' replies", [[175, values([COMPLETION, RESPONSE])]], (response) => {
  for (const { read, write } of Object.values(FORMATS)) {
    const answer = read(fieldsIn(response), REQUEST);
    if (!answer) continue;
    const { text, calls = [], reasoning, inputTokens, outputTokens } = answer;
    assert.ok([text, ...calls.flatMap(Object.values)].every((each) => typeof each === 'string'));
    assert.ok(inputTokens >= 0 && outputTokens >= 0);
    write({ ...REQUEST, messages: [{ role: 'assistant', content: text, calls, reasoning }] });
  }
});

test('inputs that could hang or crash a reader are read correctly', async () => {
  const digits = `${'1'.repeat(200_000)}x`;
  assert.deepEqual([digits, '1h 30m', '1h30', '1.5'].map(parseDuration), [undefined, 5400, undefined, 1.5]);
  assert.deepEqual(mismatches({ a: digits }, { a: digits }, { relative: 0.1, absolute: 0 }), []);
  const open = `"${'\\"'.repeat(200_000)}`;
  assert.deepEqual(await fieldsOf('a.json', Buffer.from(open)), { 'line 1': open });

  const header = Array.from({ length: 30_000 }, (_name, index) => `C${index}`).join(',');
  assert.equal(parseTable(Buffer.from(header)).find('c29999'), 29_999);
  assert.throws(
    () => parseTable(Buffer.from(header + '\nx'.repeat(1000))),
    /30000 columns, and most of its rows/,
  );

  const titled = parseTable(Buffer.from('Zoë’s runs\r\n\r\n"of\r\nMay"\r\n;\r\nid;n\r\na;1\r\n'), 'id');
  assert.deepEqual([titled.columns, titled.rows], [['id', 'n'], [['a', '1']]]);

  assert.equal(netrcLogin('machine a login ', 'a'), undefined);
  const refusal = { choices: [{ message: { refusal: { why: 'no' }, tool_calls: ['f'] } }] };
  assert.equal(FORMATS.chat.read(refusal, REQUEST).text, '{"why":"no"}');
});
