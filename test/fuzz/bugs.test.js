// Fuzzes the readers of forum posts, labels and models' replies.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseReview } from '../../dist/rules/bugs/llm/model-client.js';
import { parseProgram } from '../../dist/rules/bugs/llm/parse-program.js';
import { posts } from '../../dist/rules/bugs/posts.js';
import { decodeEntities, postIdForUrl } from '../../dist/rules/bugs/reading/fetch-post.js';
import { htmlToMarkdown } from '../../dist/rules/bugs/reading/html-to-markdown.js';
import { parseRequirementList } from '../../dist/rules/bugs/reading/requirements.js';
import { LABELS } from '../../dist/rules/bugs/records.js';
import { sameOutput } from '../../dist/rules/bugs/running/check-pair.js';
import { matchesPostException } from '../../dist/rules/bugs/running/match-exception.js';
import { assertReason, fuzzSamples, orRefusal } from './harness.js';
import { reshaped } from './inputs.js';
import { inputFile } from './rule-context.js';

/** The files that bugs.posts writes, where no address leads anywhere. */
async function written(inputs) {
  const files = {};
  await posts.run({
    settings: { urls: [] },
    signal: new AbortController().signal,
    files: (name) => (inputs[name] ? [inputFile(...inputs[name])] : []),
    ask: async () => null,
    write: (path, text) => Object.assign(files, { [path]: text }),
    log: assertReason,
  });
  return files;
}

const POST = JSON.stringify({
  id: 'a',
  link: 'https://stackoverflow.com/q/1',
  body: '<p>Why?</p>\nBuggy code: x',
  answer: 'So.',
  date: '2020-01-02',
  python_version: 3.8,
  buggy: { code: 'x', requirements: ['a==1'], stdout: '', label: 'Correct' },
  patched_code: 'y',
  patched_requirements: 'a >= 1,<2; b[c]',
  guidance: { buggy: { ci: { text: 'To add.', human_label: 'incorrect' } } },
});
const FILES = {
  'posts.jsonl': [POST, `${POST},\n# a remark\n{"question": "Why?", "date": 1360000000}\n`],
  'posts.csv': ['Our posts\nID;Question;Answer;Date;Python Version\n1;"Why\n""so""?";So.;3 May 2020;3,10\n'],
  'post.md': ['Why?\n\n## Answer:\n\nBecause.'],
};

for (const [name, samples] of Object.entries(FILES))
  fuzzSamples(
    `each post of ${name} is read or skipped, with a reason`,
    samples,
    async (text) => {
      const files = await orRefusal(
        /^(cannot read posts?\.\w+: |no post could be read|there are no posts|line \d+ of posts?\.\w+ holds a zero byte)/,
        () => written({ posts: [name, text] }),
      );
      for (const [path, content] of Object.entries(files ?? {}).filter(([each]) =>
        each.endsWith('question.json'),
      )) {
        assert.match(path, /^posts\/[\p{L}\p{N}_][\p{L}\p{N}_.-]*\/question.json$/u);
        const { question, date, python_version } = JSON.parse(content);
        assert.match(`${date} ${python_version}`, /^(null|\d{4}-\d\d-\d\d) (null|[23]\.\d+)$/);
        assert.notEqual(question.trim(), '');
      }
    },
    { runs: 40, length: 2000, also: name === 'posts.jsonl' && reshaped([POST]) },
  );

fuzzSamples(
  'labels are known ones, or the file is refused',
  ['ID,Buggy CI,patched_code\na,Partially_Correct,unknown\nb,,\n'],
  async (text) => {
    const files = await orRefusal(/labels\.csv/, () =>
      written({ posts: ['a.jsonl', POST], labels: ['labels.csv', text] }),
    );
    const { labels = {} } = JSON.parse(files?.['posts/a/reference.json'] ?? '{}');
    assert.ok(Object.values(labels).every((label) => LABELS.includes(label)));
  },
  { runs: 40, length: 2000 },
);

const HTML = [
  '<h2>A &amp; <code>b</code></h2>\n<pre class="py"><code>x &lt; 1\n</code></pre><ul><li><a href="u">v</a><br><img></li></ul><table><tr><td>1</td></tr></table><div><b>c</b></div>',
];

fuzzSamples(
  'HTML becomes Markdown, with no mark of the conversion left',
  HTML,
  async (html) => {
    const markdown = await orRefusal(/nested more than 2000 deep/, () => htmlToMarkdown(html));
    assert.ok(html.includes('\0') || !(markdown + decodeEntities(html)).includes('\0'));
  },
  { length: 10_000 },
);

fuzzSamples(
  'a review has a label, or is malformed',
  [
    '**Label:** Partially Correct\n**Reason:** It is "so". ',
    '{"label": "correct", "reason": "Yes."}',
    'Incorrect. No.',
  ],
  async (reply) => {
    const review = await orRefusal(/no line "Label:"/, () => parseReview(reply));
    assert.ok(!review || (LABELS.includes(review.label) && review.reason.length <= 1000));
  },
);

fuzzSamples(
  "a model's program asks only for packages of the index",
  [
    '**Python version:** 3.8\nRequirements: numpy >= 1.2, <2 (for arrays)\n- `sklearn`\n```python\nimport pandas\n```',
  ],
  async (reply) => {
    const program = await orRefusal(/no complete block|not a well-known package/, () =>
      parseProgram(reply, null, []),
    );
    for (const line of program?.requirements ?? []) assert.match(line, /^[a-z0-9][\w<>=!~.,*+-]*$/);
  },
  { runs: 40, length: 10_000 },
);

fuzzSamples(
  'any post and output can be compared with a run',
  [
    "I get a.KeyError: 'age' is not here  \r\nexcept TypeError: at 0x7f001122",
    'https://www.a.stackexchange.com/a/1',
    'https://github.com/o/r/issues/3',
  ],
  (text) => {
    assert.equal(typeof matchesPostException(text.slice(0, 1000), 1, text), 'boolean');
    assert.ok(sameOutput(text, `${text} \n`));
    assert.match(postIdForUrl(text) ?? 'none', /^[\w.-]+$/);
  },
);

test('dates and versions are read as spreadsheets and pandas write them', async () => {
  const rows = [
    '1580601600000,3.10',
    '2/13/2020,3.1',
    '02.02.2020,"3,10"',
    '13/2/2020,3.10',
    '1/2/2020,3.10',
  ];
  const table = `Python posts\n\nDate,Python Version,Question\n${rows.map((row) => `${row},Why?\n`).join('')}`;
  const files = await written({ posts: ['a.csv', table] });
  assert.deepEqual(
    [1, 2, 3, 4]
      .map((number) => JSON.parse(files[`posts/post-${number}/question.json`]))
      .map(({ date, python_version }) => `${date} ${python_version}`),
    ['2020-02-02 3.10', '2020-02-13 3.10', '2020-02-02 3.10', '2020-02-13 3.10'],
  );
  assert.match(files['skipped.csv'], /row 5.*1\/2\/2020.* the day or the month first/);
  await assert.rejects(
    written({ posts: ['a.csv', 'text,reply\na,b'] }),
    /a\.csv: it needs one of the columns question/,
  );
});

test('labels are matched to their post, or the error says why not', async () => {
  const labelled = (table) =>
    written({ posts: ['a.jsonl', '{"id": 101, "question": "Why?"}'], labels: ['b.csv', table] });
  const files = await labelled('ID;Buggy Code\r\n101.0;Correct');
  assert.deepEqual(JSON.parse(files['posts/101/reference.json']).labels, { buggy_code: 'correct' });
  await assert.rejects(labelled('id,verdict\n101,correct'), /b\.csv, row 1 has no column of labels/);
  await assert.rejects(written({ posts: ['a.xlsx', 'PK\x03\x04\0'] }), /a\.xlsx: it is not text/);
});

// Each of these would take minutes if its work grew with the square of its length.
test('long repeats in posts and reviews are read quickly', () => {
  const gap = ' '.repeat(600_000);
  assert.deepEqual(parseRequirementList(`a${gap}b >= 1`), ['a', 'b>=1']);
  assert.deepEqual(parseReview(`Label: Correct\nReason: a${gap}b"}`), { label: 'correct', reason: 'a b' });
  assert.ok(htmlToMarkdown(`<p><code>a${gap}b</code></p>`) === `\`a${gap}b\``);
});
