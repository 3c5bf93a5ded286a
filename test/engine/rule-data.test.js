// `{ path, version }` data as a rule's input.

import assert from 'node:assert/strict';
import { cpSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { needsSandbox, Project } from '../rig.js';
import { failing, NEW } from '../support/saved-errors.js';

const DATA = {
  'data/cup/prepared/public/train.csv': 'id,y\n1,1\n',
  'data/cup/prepared/public/images/a.txt': 'an image',
  'data/cup/prepared/public/sample_submission.csv': 'id,y\n1,0\n2,0\n',
  'data/cup/prepared/public/.env': 'KEY=secret',
  'data/cup/prepared/private/test.csv': 'id,y\n1,1\n2,3\n',
  'data/cup/raw/all.csv': 'raw',
};

const READER = `export default {
  out: ['seen.json'],
  async run(step) {
    const seen = [];
    for (const file of step.files('data')) {
      await file.copy('copy');
      const chunks = [];
      for await (const chunk of file.chunks()) chunks.push(chunk);
      seen.push([file.name, file.size, await file.text(), String(step.fs.read('copy')), chunks.join('')]);
    }
    step.write('seen.json', JSON.stringify(seen));
  },
};`;

/** The same rule twice: `plain` with an ordinary input, and `versioned` with a version. */
const twice = (rule, path, others = '') => `
default: [plain, versioned]
targets:
  plain: { rule: ${rule}, in: { data: "${path}", ${others} } }
  versioned: { rule: ${rule}, in: { data: { path: "${path}", version: v1 }, ${others} } }
`;

/** A clone with the lock and the results, and without the data. */
async function cloneOf(t, project, files) {
  assert.equal((await project.run(['lock'])).code, 0);
  const clone = new Project(t, { ...files, 'cmbuild.lock': project.read('cmbuild.lock') });
  for (const folder of ['blobs', 'results', 'store.json'])
    cpSync(project.path(`cache/${folder}`), clone.path(`store/${folder}`), { recursive: true });
  return (...args) => clone.build([...args, '--cache-dir', clone.path('store')], { cli: true });
}

for (const [path, count] of [
  ['data/cup/prepared/public', 3],
  ['data/cup/prepared/private/test.csv', 1],
  ['data/*/prepared/*/*.csv', 3],
  ['data/**/images', 1],
  ['data/cup/{raw,prepared/private}/*', 2],
])
  test(`a rule reads the same files from ${path} with and without a version`, async (t) => {
    const project = new Project(t, {
      ...DATA,
      'rules/read.js': READER,
      'pipeline.yaml': twice('read', path),
    });
    await project.build();
    assert.equal(project.json('outputs/plain/seen.json').length, count);
    assert.deepEqual(project.json('outputs/versioned/seen.json'), project.json('outputs/plain/seen.json'));
  });

test('only the files that a glob matches are in the key, and a single file has its name there', async (t) => {
  const project = new Project(t, {
    ...DATA,
    'rules/read.js': READER,
    'pipeline.yaml': twice('read', 'data/*/prepared/*/*.csv'),
  });
  await project.build(['versioned']);
  project.write({ 'data/cup/raw/all.csv': 'other' });
  assert.deepEqual((await project.build(['versioned'])).ran, []);
  project.write({ 'data/cup/prepared/private/more.csv': '' });
  assert.deepEqual((await project.build(['versioned'])).ran, ['versioned']);

  for (const name of ['a.txt', 'b.txt']) {
    project.write({ [name]: 'same', 'pipeline.yaml': twice('read', name) });
    await project.build(['versioned']);
    assert.equal(project.json('outputs/versioned/seen.json')[0][0], name);
  }
  project.write({ 'pipeline.yaml': twice('read', 'data/*.tsv') });
  assert.match(await project.refusal(['versioned'], 1), /its data is not at .*data\/\*\.tsv/);
});

test('a rule that narrows by such data gets what it chose, and restores without the data', async (t) => {
  const files = {
    'rules/pick.js': `export default {
      out: ['o'],
      narrow: ({ data, notes }) => ({
        data: data.filter(({ name }) => name === 'list.txt'),
        notes: notes.filter(({ name }) => String(data[0].peek()).includes(name)),
      }),
      run: (step) => step.write('o', [...step.files('data'), ...step.files('notes')].map(({ name }) => name).join()),
    };`,
    'notes/a': '',
    'notes/b': '',
    'pipeline.yaml': twice('pick', 'data', 'notes: notes'),
  };
  const project = new Project(t, { ...files, 'data/list.txt': 'b', 'data/other.txt': '' });
  await project.build();
  assert.deepEqual(project.tree(), { 'plain/o': 'list.txt,b', 'versioned/o': 'list.txt,b' });
  assert.deepEqual((await (await cloneOf(t, project, files))('versioned')).restored, ['versioned']);
});

const STUDY = {
  'notebooks/cup_ann_first_v1_C1.py': 'import numpy\n',
  'submission.csv': 'id,y\n1,2\n2,4\n',
  'pipeline.yaml': `
vars: { data: data, version: v1 }
default: [catalog, grade, own, metadata]
targets:
  prepared: { in: { given: data }, out: [made], run: cp -r data made }
  catalog:
    rule: kaggle.catalog
    in:
      notebooks: notebooks
      answers: { path: "@{vars.data}/*/prepared/private/*.csv", version: "@{vars.version}" }
  grade: &grade
    rule: kaggle.grade
    in:
      submission: submission.csv
      data: { path: "@{vars.data}/cup/prepared/*/*.csv", version: "@{vars.version}" }
    with: { metric: rmse }
  own: { <<: *grade, with: { command: 'wc -l < "$ANSWERS"' } }
  metadata:
    rule: notebook.metadata
    in: { notebook: { path: notebooks/cup_ann_first_v1_C1.py, version: "@{vars.version}" } }
`,
};

test("Kaggle's rules give the same results for each form of the data, which is never stored", async (t) => {
  const project = new Project(t, { ...DATA, ...STUDY });
  await project.build();
  const results = project.tree();
  assert.equal(project.json('outputs/grade/grade.json').score, 1);
  assert.equal(project.json('outputs/own/grade.json').score, 3);
  assert.equal(project.json('outputs/catalog/notebooks.jsonl').has_data, true);
  assert.deepEqual(project.blobs(DATA['data/cup/prepared/private/test.csv']), []);
  assert.deepEqual((await (await cloneOf(t, project, STUDY))()).restored, [
    'catalog',
    'grade',
    'metadata',
    'own',
  ]);

  for (const set of ['vars.version=""', 'vars.version=null', 'vars.data=":prepared/made"']) {
    await project.build(['--set', set]);
    for (const [name, text] of Object.entries(results))
      assert.equal(project.read(`outputs/${name}`), text, set);
  }
});

const SAVED = failing(['KeyError', 'x', NEW]);
const POST = {
  id: 'p',
  title: 'A title',
  question: 'Why does it fail?',
  answer: 'Use loc.',
  url: 'https://example.com/q/1',
};

for (const [rule, input, path, files] of [
  ['errors.find', 'notebooks', 'given', { 'given/a.ipynb': SAVED, 'given/notes.txt': '' }],
  ['errors.find', 'notebooks', 'given/a.ipynb', { 'given/a.ipynb': SAVED }],
  ['bugs.posts', 'posts', 'posts.jsonl', { 'posts.jsonl': `${JSON.stringify(POST)}\n` }],
  ['repo.papers', 'papers', 'papers.csv', { 'papers.csv': 'id,url\np,https://example.com/a/b\n' }],
  ['repo.checkout', 'folder', 'code', { 'code/README.md': 'Hello', 'code/src/a.py': 'import os' }],
  [
    'kaggle.scores',
    'figures',
    'study.json',
    { 'study.json': '{"a_b_c_v1_C1.ipynb":{"reported_score":1,"measured_score":1}}' },
  ],
  ['docker.dockerfiles', 'pins', 'lists', { 'lists/a.txt': '# python: 3.8\nsix==1.16.0\n' }],
])
  test(`${rule} gives the same result for ${path} with and without a version`, async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': twice(rule, `../${path}`).replaceAll('data:', `${input}:`),
    });
    for (const [name, text] of Object.entries(files)) project.write({ [`../${name}`]: text });
    await project.build();
    assert.notDeepEqual(project.files('outputs/plain'), []);
    assert.deepEqual(project.tree('outputs/versioned'), project.tree('outputs/plain'));
  });

test('an input of names alone is not affected by an edit', async (t) => {
  const project = new Project(t, { ...DATA, ...STUDY });
  await project.build(['catalog']);
  project.write({ 'data/cup/prepared/private/test.csv': 'other' });
  assert.deepEqual((await project.build(['catalog'])).ran, []);
  project.write({ 'data/vase/prepared/private/test.csv': '' });
  assert.deepEqual((await project.build(['catalog'])).ran, ['catalog']);
});

const explorer = (sandbox, folder) => `export default {
  out: ['o'],
  async run(step) {
    const script = \`cd ${folder}; find -L . -type f | sort; cat *.csv */*.csv 2>/dev/null; echo x >> train.csv;
      cat "$1"/cup/prepared/private/test.csv "$1"/cup/prepared/public/.env 2>/dev/null\`;
    const root = (await step.file('root').text()).trim();
    step.write('o', (await step.run({ argv: ['bash', '-c', script, '', root], sandbox: ${sandbox} })).stdout);
  },
};`;

for (const [where, rule] of [
  [
    'mounts',
    explorer(
      `{ folder: 'run', readOnly: ['input'], mounts: ['input', 'input/images'].map((to) => ({ input: 'data', to })) }`,
      'input',
    ),
  ],
  ['its whole folder', explorer('true', 'in/data')],
])
  for (const [path, extra] of [
    ['public', 0],
    ['p*c/*.csv', 0],
    ['public', 300],
    ['public', 1100],
  ])
    test(
      `a sandbox with ${where} sees no more of ${path} and ${extra} more files than without a version`,
      needsSandbox(),
      async (t) => {
        const project = new Project(t, { 'rules/explore.js': rule });
        const more = Array.from({ length: extra }, (_, index) => [
          `data/cup/prepared/public/${index}.txt`,
          '',
        ]);
        for (const [name, text] of [...Object.entries(DATA), ...more])
          project.write({ [`../${name}`]: text });
        symlinkSync('../../raw/all.csv', `${project.base}/data/cup/prepared/public/linked.csv`);
        project.write({
          root: `${project.base}/data`,
          'pipeline.yaml': twice('explore', `../data/cup/prepared/${path}`, 'root: root'),
        });
        await project.build();
        const seen = project.read('outputs/versioned/o');
        assert.equal(seen, project.read('outputs/plain/o'));
        assert.match(seen, /linked\.csv.*raw/s);
        assert.doesNotMatch(seen, /2,3|secret|test\.csv/);
        assert.equal(project.read('../data/cup/prepared/public/train.csv'), 'id,y\n1,1\n');
      },
    );

test('a command gets a folder with the matches of a glob', needsSandbox(), async (t) => {
  const project = new Project(t, {
    ...DATA,
    'pipeline.yaml': `
default: [own, stranger]
targets:
  own: &own
    in: { data: { path: "data/cup/prepared/*/t*.csv", version: v1 } }
    out: [o]
    run: cd @{in.data}; grep -R 1,1 . | sort > "$OLDPWD/o"
  stranger: { <<: *own, trusted: false }
`,
  });
  await project.build();
  const seen = './private/test.csv:1,1\n./public/train.csv:1,1\n';
  assert.deepEqual(project.tree(), { 'own/o': seen, 'stranger/o': seen });
});
