// From posts to pairs of programs, against a scripted server. The programs really run, in the sandbox.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { agreementOf } from '../../../dist/rules/bugs/reviewers.js';
import { matchesPostException } from '../../../dist/rules/bugs/running/match-exception.js';
import { needsData, needsSandbox, Project, ROOT, SHARED } from '../../rig.js';
import { serveJson } from '../../support/json-and-git-servers.js';
import { modelServer } from '../../support/model-server.js';

const TEMPLATE = readFileSync(`${ROOT}/rules/bugs/template.yaml`, 'utf8');
const lines = (rows) => rows.map((row) => (typeof row === 'string' ? row : JSON.stringify(row))).join('\n');
const table = (project, path) => parse(project.read(`outputs/${path}`), { columns: true });
const set = (...settings) => settings.flatMap((each) => ['--set', each]);
const program = (code, needs = 'none') => `Requirements: ${needs}\n\`\`\`python\n${code}\n\`\`\``;
const CRASH = 'result = [1, 2] + 3\nprint(result)';
const FIXED = 'result = [1, 2] + [3]\nprint(result)';
const GOOD = 'Label: Correct\nReason: It does.';

const post = (id) => ({
  id,
  url: 'https://stackoverflow.com/questions/1',
  question: `<p>Post ${id}.</p><pre><code>TypeError: can only concatenate list (not "str") to list</code></pre>`,
  answer: '<p>THE-ANSWER</p>',
  buggy: { code: `${CRASH}  # THE-REFERENCE` },
  patched: { code: FIXED },
});

/** `scripts` has a function for each post, which is told what a request is for, and may give the reply. */
async function study(t, scripts, more = []) {
  const asked = [];
  const server = await modelServer(t, ({ model, messages, input }) => {
    if (input) return { body: { data: [{ embedding: input.includes('REFERENCE') ? [0, 1] : [1, 0] }] } };
    const text = messages.map(({ content }) => content).join('\n');
    const request = {
      id: /Post (\w+)\./.exec(text)[1],
      text,
      reviewing: model.startsWith('reviewer'),
      side: /shows the asker's bug\. Keep|with its bug still in it/.test(text) ? 'buggy' : 'patched',
      code: /It runs alone/.test(text),
    };
    const same = (other) =>
      ['id', 'reviewing', 'side', 'code'].every((field) => other[field] === request[field]);
    const reply = request.code
      ? scripts[request.id]({ ...request, turn: asked.filter(same).length })
      : undefined;
    asked.push(request);
    if (reply !== undefined || request.reviewing) return reply ?? GOOD;
    return request.code
      ? program(request.side === 'buggy' ? CRASH : FIXED)
      : `Guidance for the ${request.side} side.`;
  });
  const project = new Project(t, { 'posts.jsonl': lines([...Object.keys(scripts).map(post), ...more]) });
  assert.equal((await project.run(['init', 'bugs', 'posts.jsonl'])).code, 0);
  const usual = set(
    'llm.default.model=writer',
    'llm.second.model=reviewer',
    'vars.reviewers=[second]',
    'targets.buggy.with.seconds=1.5',
  );
  const build = (...settings) =>
    project.build([...usual, ...set(...settings)], { env: { OPENAI_BASE_URL: server.url } });
  return {
    project,
    asked,
    build,
    pair: (id) => project.json(`outputs/pair/generator=default,post=${id},reviewer=second/pair.json`),
  };
}

test('each post gets its own outcome, and no bad one stops the rest', needsSandbox(), async (t) => {
  const writes =
    (side, ...replies) =>
    (request) =>
      request.side === side && !request.reviewing ? (replies[request.turn] ?? replies.at(-1)) : undefined;
  const says =
    (...replies) =>
    (request) =>
      request.side === 'buggy' && request.reviewing ? (replies[request.turn] ?? replies.at(-1)) : undefined;
  const both = (buggy, patched) => (request) =>
    request.reviewing ? undefined : program({ buggy, patched }[request.side]);
  const scripts = {
    accepted: () => undefined,
    revised: says(
      '**Label:** Partially Correct\n**Reason:** Print it first.',
      '{"label": "correct", "reason": "Yes."}',
    ),
    capped: says('Incorrect. It is not the bug.'),
    unsure: says('Label: Unknown\nReason: The post is vague.'),
    mislabelled: says('Label: Splendid'),
    endless: writes('buggy', program('while True: pass'), program('import missing_module'), program(CRASH)),
    prose: writes('buggy', 'I would rather not.'),
    squatter: writes('buggy', program(CRASH, 'pandaz-utils==1.0'), program(CRASH, 'json, os')),
    alike: both('result = 1\nprint("buggy")', 'result = 1\nprint("patched")'),
    wrong: both('result = 0.1 + 0.2', 'result = round(0.1 + 0.2, 2)'),
    unseeded: both(CRASH, 'import random\nresult = 1\nprint(random.random())'),
  };
  const { project, asked, build, pair } = await study(t, scripts, [
    '{"id": "cut',
    { id: 'empty' },
    { ...post('alone'), answer: '', question: 'Post accepted. TypeError' },
  ]);
  await build(
    'vars.requirements=false',
    'vars.reasoning=false',
    'llm.vectors.model=vectors',
    'vars.embeddings=vectors',
  );

  const outcomes = table(project, 'leaderboard/posts.csv').map(({ post, buggy, patched, checked }) => [
    post,
    `${buggy} ${patched} ${checked}`,
  ]);
  assert.deepEqual(Object.fromEntries(outcomes), {
    accepted: 'accepted accepted true',
    revised: 'accepted accepted true',
    capped: 'unaccepted accepted true',
    unsure: 'unaccepted accepted true',
    mislabelled: 'malformed accepted true',
    endless: 'accepted accepted true',
    prose: 'malformed not_tried false',
    squatter: 'accepted accepted true',
    alike: 'accepted accepted false',
    wrong: 'accepted accepted true',
    unseeded: 'accepted accepted false',
    alone: 'accepted not_tried false',
  });
  assert.equal(table(project, 'posts/skipped.csv').length, 2);
  const labels = (id) => pair(id).buggy.rounds.map(({ label }) => label);
  assert.deepEqual(
    [labels('revised'), labels('capped'), labels('unsure')],
    [['partially correct', 'correct'], Array(4).fill('incorrect'), Array(4).fill('unknown')],
  );
  assert.deepEqual(
    ['accepted', 'wrong', 'alike', 'unseeded'].map((id) => pair(id).check.reason || pair(id).check.kind),
    [
      'crash',
      'result',
      'the two programs behave alike',
      'the patched program prints something else on each run',
    ],
  );

  const texts = (id, reviewing, side = 'buggy') =>
    asked
      .filter((each) => each.id === id && each.code && each.side === side && each.reviewing === reviewing)
      .map(({ text }) => text);
  assert.match(
    texts('revised', true)[0],
    /Exit status: 1, with the exception that the post describes.*Errors:.*TypeError/s,
  );
  assert.match(texts('revised', false)[1], /Print it first/);
  assert.match(
    texts('revised', false, 'patched')[0],
    /THE-ANSWER.*Guidance for the patched side.*\[1, 2\] \+ 3/s,
  );
  assert.match(texts('mislabelled', true)[2], /Splendid.*cannot be used, because it has no line "Label:"/s);
  assert.match(texts('endless', false)[1], /did not end/);
  assert.match(texts('endless', false)[2], /ModuleNotFoundError.*not an exception that the post describes/);
  assert.match(texts('squatter', false)[1], /"pandaz-utils==1.0" is not a well-known package/);
  assert.deepEqual([texts('prose', false).length, texts('mislabelled', true).length], [3, 3]);
  assert.ok(
    asked.every(
      ({ side, text }) =>
        !text.includes('THE-REFERENCE') && text.includes('THE-ANSWER') === (side === 'patched'),
    ),
  );

  const [row] = table(project, 'leaderboard/leaderboard.csv');
  assert.deepEqual(
    [row.posts, row.buggy_execution, row.buggy_success, row.patched_success, row.checked],
    ['12', '0.9167', '0.6667', '0.8333', '0.6667'],
  );
  assert.deepEqual(
    project.json('outputs/similarity/generator=default,post=accepted,reviewer=second/similarity.json'),
    { by_tokens: 1, by_embeddings: 0.5 },
  );

  project.write({ 'posts.jsonl': project.read('outputs/leaderboard/benchmark.jsonl') });
  await project.build(['reference']);
  const rerun = table(project, 'reference/reference.csv');
  assert.deepEqual(
    rerun.filter((each) => each.same_output !== 'true').map(({ id, ran, cause }) => [id, ran, cause]),
    [['unseeded', 'true', 'output_varies']],
  );
  assert.deepEqual([rerun.length, rerun[0].licence], [10, 'CC BY-SA']);
});

test(
  'another reviewer reuses every first draft, and another code prompt all the guidance',
  needsSandbox(),
  async (t) => {
    const { asked, build } = await study(t, { one: () => undefined });
    await build();
    assert.deepEqual([asked.length, asked.splice(0).filter(({ reviewing }) => reviewing).length], [16, 8]);
    await build('llm.second.model=reviewer-2');
    assert.deepEqual(
      asked.splice(0).map(({ reviewing }) => reviewing),
      Array(8).fill(true),
    );
    const { ran } = await build('targets.patched.with.prompt=It runs alone, and is fixed.');
    assert.deepEqual([asked.length, ran.filter((id) => /^buggy|^patched_/.test(id))], [2, []]);
  },
);

test('reviewers are scored against the given labels', needsSandbox(), async (t) => {
  const judged = (given, label, count) => Array(count).fill({ given, label });
  // F1 is 6/7 for correct and 2/3 for incorrect, on 4 and 1 of the 5 that were covered.
  assert.deepEqual(
    agreementOf([
      ...judged('correct', 'correct', 3),
      ...judged('correct', 'incorrect', 1),
      ...judged('incorrect', 'incorrect', 1),
      ...judged('correct', 'unknown', 2),
      ...judged('incorrect', null, 1),
    ]),
    { labelled: 8, coverage: 0.625, f1: 0.819, weighted_f1: 0.5119, always_correct_f1: 0.6429 },
  );
  const server = await modelServer(t, ({ messages }) =>
    /Exit status: 1/.test(messages[1].content) ? 'Incorrect' : GOOD,
  );
  const project = new Project(t, {
    'pipeline.yaml': TEMPLATE,
    'posts.jsonl': lines([{ ...post('a'), guidance: { buggy: { ci: { text: 'To join lists.' } } } }]),
    'labels.csv': 'ID;Buggy_CI;buggy_code;patched_code\na;Correct;correct;Unknown\n',
  });
  await project.build(
    ['reviewers', ...set('vars.posts=posts.jsonl', 'vars.labels=labels.csv', 'llm.default.model=m')],
    {
      env: { OPENAI_BASE_URL: server.url },
    },
  );
  assert.deepEqual(
    table(project, 'reviewers/reviewers.csv').map((row) => [row.piece, row.weighted_f1]),
    [
      ['buggy_intent', '1'],
      ['buggy_code', '0'],
    ],
  );
});

test("a crash counts only if it is the post's", () => {
  const question =
    "I get\nKeyError: 'age'\nValueError: The truth value of a Series is ambiguous.\n```\nexcept TypeError:\n```";
  for (const [exception, expected] of [
    ["KeyError: 'height'", true],
    ['ValueError: The truth value of a DataFrame is ambiguous. Use a.empty', true],
    ['ValueError: could not convert string to float', false],
    ['TypeError: bad operand', false],
    ["NameError: name 'pd' is not defined", false],
    [null, false],
  ])
    assert.equal(matchesPostException(exception, 1, question), expected, exception);
});

test('posts come from both APIs, with their code exactly as it was', async (t) => {
  const code = 'if a < b & c:\n\tprint("``` &amp;")  \n\n\n\n  x';
  const body = `<p>Why &amp; <code>a*b</code>?</p>\n<pre class="lang-py"><code>${code.replaceAll('&', '&amp;').replace('<', '&lt;')}\n</code></pre>`;
  const answers = {
    '/questions/7': {
      backoff: 1,
      items: [
        {
          question_id: 7,
          accepted_answer_id: 9,
          title: 'It&#39;s',
          body,
          creation_date: 1360000000,
          content_license: 'CC BY-SA 3.0',
          owner: { display_name: 'asker' },
        },
      ],
    },
    '/answers/9': { items: [{ body: '<p>Accepted</p>', content_license: 'CC BY-SA 4.0' }] },
    '/questions/8': { items: [] },
    '/repos/o/r/issues/3': {
      title: 'Issue',
      body: '```\r\nx<y\r\n```',
      comments: 3,
      created_at: '2020-02-03T04:05:06Z',
    },
    '/repos/o/r/issues/3/comments': [
      { body: 'Me too' },
      { body: 'The fix', reactions: { '+1': 2 } },
      { body: 'Stale', user: { type: 'Bot' }, reactions: { '+1': 9 } },
    ],
  };
  const forum = await serveJson(t, ({ pathname }) =>
    answers[pathname] ? [200, answers[pathname]] : [400, { error_name: 'throttle_violation' }],
  );
  const project = new Project(t, { 'mine.md': 'Why?\n\n## Answer\n\nBecause.' });
  const urls = [
    ...[7, 8, 6].map((number) => `https://stackoverflow.com/questions/${number}/title`),
    'https://github.com/o/r/issues/3',
  ];
  await project.run(['init', 'bugs', ...urls, 'mine.md']);
  await project.build(['posts'], { env: { STACKEXCHANGE_API_URL: forum.url, GITHUB_API_URL: forum.url } });
  const read = (id) => ({
    ...project.json(`outputs/posts/posts/${id}/question.json`),
    ...project.json(`outputs/posts/posts/${id}/answer.json`),
  });
  const { question, title, date, licence, answer, answer_licence, author } = read('so-7');
  assert.equal(question, `Why & \`a*b\`?\n\n\`\`\`\n${code}\n\`\`\``);
  assert.deepEqual(
    [title, date, licence, answer, answer_licence, author],
    ["It's", '2013-02-04', 'CC BY-SA 3.0', 'Accepted', 'CC BY-SA 4.0', 'asker'],
  );
  assert.ok(forum.requests[1].at - forum.requests[0].at >= 990, 'it backs off');
  assert.deepEqual(
    [read('gh-o-r-3').question, read('gh-o-r-3').answer, read('mine').answer],
    ['```\nx<y\n```', 'The fix', 'Because.'],
  );
  assert.match(project.read('outputs/posts/skipped.csv'), /no such post.*throttle_violation/s);
  assert.equal(readFileSync(`${ROOT}/examples/bug-pairs/pipeline.yaml`, 'utf8'), TEMPLATE);
});

test(
  'the published posts are all read, and no question keeps its solution',
  needsData(`${SHARED}/reprodgen`),
  async (t) => {
    const project = new Project(t, { 'pipeline.yaml': TEMPLATE });
    await project.build(['posts', ...set(`vars.posts=${SHARED}/reprodgen/*.jsonl`)]);
    const questions = project
      .files('outputs/posts/posts')
      .filter((name) => name.endsWith('question.json'))
      .map((name) => project.json(`outputs/posts/posts/${name}`));
    assert.equal(questions.length, 253);
    assert.deepEqual(
      questions.filter(({ question }) => /Buggy code:|<pre><code>/.test(question)),
      [],
    );
    assert.equal(questions.filter((each) => each.python_version === '3.10').length, 7);
  },
);
