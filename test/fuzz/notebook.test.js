// Fuzzes the readers of notebooks, magics, tracebacks and kernel messages.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareVariable } from '../../dist/rules/compare/data/variable-comparison.js';
import { readVariables } from '../../dist/rules/compare/data/variables.js';
import { normaliseOutputs } from '../../dist/rules/compare/text/normalise-output.js';
import { readSavedErrors } from '../../dist/rules/errors/saved-errors.js';
import { originOf } from '../../dist/rules/errors/traceback.js';
import { jsonIn, readRecord } from '../../dist/rules/lib/json.js';
import { readNotebook, writeNotebook } from '../../dist/rules/notebook/reading/document.js';
import { nltkCorpora, outsideDatasets } from '../../dist/rules/notebook/reading/expected-data.js';
import { findNeeds } from '../../dist/rules/notebook/reading/imports.js';
import { guessDay, lastRunDay, savedPython } from '../../dist/rules/notebook/reading/last-run.js';
import { maskMagics, splitMagics } from '../../dist/rules/notebook/reading/magics.js';
import { withoutUnusedCode } from '../../dist/rules/notebook/reading/referenced-files.js';
import { notebookFields } from '../../dist/rules/notebook/reading/verified-fields.js';
import { OutputCollector } from '../../dist/rules/notebook/running/kernel-messages.js';
import { wasSavedWith } from '../../dist/rules/notebook/running/run-cells.js';
import { estimateAge } from '../../dist/rules/repair/notebook-age.js';
import { notebook } from '../support/notebooks.js';
import { CELLS } from './cells.js';
import { assertReason, fuzzSamples } from './harness.js';
import { reshaped } from './inputs.js';
import { inputFile } from './rule-context.js';

const read = (text) => readNotebook('a.ipynb', Buffer.from(text));
const needs = (code) => findNeeds([code], { home: '.', files: [], mapping: {} });

const ERROR = {
  ename: 'NameError',
  evalue: "name 'a' is not defined",
  traceback: ['Cell In[1], line 1', 'NameError: a'],
};
const OUTPUTS = [
  { output_type: 'stream', name: 'stdout', text: ['NaN "1"\n', '2'] },
  {
    output_type: 'execute_result',
    data: { 'text/plain': ["u'a'"], 'text/html': '<b>' },
    transient: { display_id: 'a' },
  },
  { output_type: 'error', ...ERROR },
];
const TIMES = {
  executionInfo: { timestamp: 1.6e12 },
  ExecuteTime: { start_time: '2019-02-03T04:05' },
  execution: { 'iopub.execute_input': '2021-02-03' },
};
const oldCells = (input) => [
  { cell_type: 'heading', level: 2, source: ['Title'] },
  {
    cell_type: 'code',
    input,
    prompt_number: 1,
    outputs: [
      { output_type: 'pyerr', ...ERROR },
      { output_type: 'pyout', text: ['1'] },
    ],
  },
];
const NOTEBOOKS = [
  {
    nbformat_minor: 5,
    metadata: {
      language_info: { name: 'python', version: '3.6.3' },
      kernelspec: { name: 'python3' },
      papermill: { start_time: '2020-01-01' },
    },
    cells: [{ cell_type: 'code', id: 'a', source: ['a\n', 'b'], metadata: TIMES, outputs: OUTPUTS }],
  },
  { nbformat: 3, worksheets: [{ cells: oldCells(['a\n', 'b']) }] },
  { nbformat: 2, worksheets: [{ cells: oldCells(['a', 'b']) }] },
].map((each) => JSON.stringify(each));

fuzzSamples(
  'a notebook is read, dated and written back the same, or refused with a reason',
  [...NOTEBOOKS, NOTEBOOKS[0].replace('"a",', 'NaN,')],
  async (text) => {
    const { notebook: own, unreadable } = read(text);
    if (!own) return assertReason(unreadable);
    assert.equal(writeNotebook(read(writeNotebook(own)).notebook), writeNotebook(own));
    for (const day of [lastRunDay(own), guessDay(savedPython(own) ?? null)])
      if (day) assert.equal(new Date(day).toJSON().slice(0, 10), day);
    assert.match(estimateAge(own, undefined, false).lastRanBefore('2020-01-01'), /^(yes|no|maybe)$/);
    assert.ok(Object.values(notebookFields(Buffer.from(text))).every((field) => typeof field === 'string'));
    for (const cell of own.cells) {
      assert.equal(typeof normaliseOutputs(cell.outputs ?? []).text, 'string');
      assert.equal(typeof wasSavedWith(cell, { type: 'NameError', message: 'a' }, false), 'boolean');
    }
    const { errors } = await readSavedErrors(inputFile('a.ipynb', text), '', '');
    assert.ok(errors.every(({ type }) => type !== ''));
  },
  { also: reshaped(NOTEBOOKS) },
);

fuzzSamples('magics are masked without moving any character', CELLS, (code) => {
  const [masked, { installs, modules }] = [maskMagics(code), splitMagics(code)];
  assert.equal(masked.length, code.length);
  assert.ok([...installs, ...modules].every((each) => typeof each === 'string'));
});

fuzzSamples(
  'what code needs installed is only ever the name of a package',
  CELLS,
  async (code) => {
    for (const name of (await needs(code)).packages) assert.match(name, /^[a-z0-9][\w.-]*$/i);
  },
  { runs: 40, length: 8000 },
);

fuzzSamples('the data, the files and the Python version that code names are found', CELLS, (code) => {
  for (const name of [...nltkCorpora(code), ...outsideDatasets(code)]) assert.match(name, /^[\w.-]+$/);
  const files = [inputFile('os.ipynb', ''), inputFile('rows.csv', '')];
  assert.equal(withoutUnusedCode(inputFile('a.py', code), files).at(-1), files[1]);
  assert.ok(
    [undefined, '3'].includes(savedPython({ metadata: {}, cells: [{ cell_type: 'code', source: code }] })),
  );
});

const TRACEBACKS = [
  'KeyError|\x1b[0;32m<ipython-input-3-9f2c>\x1b[0m in <module>()\n----> 1 f()|mtrand.pyx in mtrand.choice()|KeyError: a',
  'a.Error|Cell In[3], line 1|File /e/lib/python3.9/site-packages/b.egg/c/d.py:41, in A.fit(self)|a.Error',
  'E|  File "C:\\Program Files (x86)\\Lib\\os.py", line 3, in f|<frozen os> in g|E: no',
];

fuzzSamples('a traceback gives an origin, and a package only if it is external', TRACEBACKS, (text) => {
  const [type, ...entries] = text.split('|');
  const { origin, package: name } = originOf(type, entries);
  assert.equal(typeof name === 'string', origin === 'external');
});

const MESSAGES = [
  JSON.stringify([
    ...OUTPUTS,
    OUTPUTS[0],
    OUTPUTS[0],
    { ...OUTPUTS[1], output_type: 'update_display_data' },
    { output_type: 'clear_output', wait: true },
    OUTPUTS[0],
  ]),
];

fuzzSamples(
  'any kernel message becomes outputs, and a log that is safe to print',
  MESSAGES,
  (text) => {
    const transcript = new OutputCollector((said) => assert.ok(!said.includes('\x1b')));
    const outputs = transcript.beginCell();
    for (const content of [jsonIn(text)].flat())
      if (content?.output_type) transcript.onMessage(String(content.output_type), content);
    assert.ok(
      outputs.every(({ output_type }) => /^(stream|error|execute_result|display_data)$/.test(output_type)),
    );
  },
  { also: reshaped(MESSAGES) },
);

const VARIABLES = [
  '{"a":{"shape":[2],"parts":{"index":{"size":2,"step":1,"sample":[1.5,"nan"],"blocks":[[1,2,0],["ab"]],"kind":"real","digest":"cd","rounded":"ef","nesting":""}}},"b":null}',
];

fuzzSamples(
  'variables of any shape can be compared',
  VARIABLES,
  (text) => {
    for (const variable of Object.values(readVariables(text)).filter(Boolean)) {
      const found = compareVariable(readVariables(VARIABLES[0]).a, variable, 0);
      assert.ok(Object.values(found).every((part) => typeof part === 'string'));
    }
  },
  { also: reshaped(VARIABLES) },
);

test('odd notebooks and tracebacks give the right value', async () => {
  const deep = `{"cells":[],"metadata":{"a":${'['.repeat(9000)}${']'.repeat(9000)}}}`;
  assert.match(read(deep).unreadable, /nested more than 500 deep/);
  const version = { toString: 1 };
  const { notebook: odd } = read(
    notebook([], { language_info: { version }, papermill: { start_time: '2020-02-31' } }),
  );
  assert.deepEqual(
    [savedPython(odd), lastRunDay(odd), JSON.parse(writeNotebook(odd)).metadata.language_info],
    [undefined, undefined, { version }],
  );
  assert.equal(originOf('E'.repeat(99_999), ['constructor.pyx in f()']).package, 'constructor');
  await assert.rejects(
    readRecord([inputFile('a.json', '{"a"')], 'run.json', 'a'),
    /expected run.json in a.json/,
  );
});

// Each of these would take minutes if its work grew with the square of its length.
test('long repeats in a notebook are read quickly', async () => {
  const long = (text) => text.repeat(600_000 / text.length);
  assert.match(read(`{"cells": [NaN, "${long('\\"')}`).unreadable, /not valid JSON/);
  assert.deepEqual(splitMagics(`!${long('pip install a; ')}`).installs, Array(40_000).fill('a'));
  for (const code of [long('\n'), long(' '), long('"\\'), long('from nltk.corpus import (')]) {
    assert.ok(maskMagics(code) === code && splitMagics(code).python === code);
    assert.deepEqual(nltkCorpora(code), []);
    assert.deepEqual(withoutUnusedCode(inputFile('a.py', code), [inputFile('b.py', '')]), []);
    assert.equal(savedPython({ metadata: {}, cells: [{ cell_type: 'code', source: code }] }), undefined);
  }
  const outputs = [{ ename: 'NameError', evalue: `${long('a')} b` }];
  assert.ok(wasSavedWith({ outputs }, { type: 'NameError', message: 'b' }, false));
});
