// A login in a requirements file is used to resolve and install, and is written nowhere.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { withoutLogins } from '../../../dist/src/text/logins.js';
import { needsSandbox, Project } from '../../rig.js';
import { commit, serveGit, serveJson } from '../../support/json-and-git-servers.js';
import { notebook } from '../../support/notebooks.js';
import { assertNoLogin, LOGIN, MARKER, servePrivateIndex, sourceFiles } from '../../support/private-index.js';

const use = (...modules) =>
  `use: { out: [o], run: "python -c 'import ${modules}; print(${modules.map((name) => `${name}.seen`)})' > o" }`;
const DECLARED = 'environment: { requirements: requirements.txt }';

/** The default index has nothing, and uv's cache is the test's own. */
async function surroundings(t, project) {
  const empty = await serveJson(t, () => [404, {}]);
  return { UV_DEFAULT_INDEX: `${empty.url}/simple`, UV_CACHE_DIR: `${project.base}/uv-cache` };
}

test('a login is separated from the rest of an address', () => {
  for (const [written, clean = written] of [
    ['-i https://me:p%40ss@host/simple', '-i https://host/simple'],
    ['a @ git+https://token@host/a.git@v1#egg=a', 'a @ git+https://host/a.git@v1#egg=a'],
    ['https://me@corp.org:p@ss@host:8080/', 'https://host:8080/'],
    ['https://me:pa/s#s@host/x', 'https://host/x'],
    ['a=https://x:y@one b=http://z@[::1]/two', 'a=https://one b=http://[::1]/two'],
    ['git+ssh://me:pass@host/a', 'git+ssh://host/a'],
    ['git+ssh://git@host/a@v1'],
    ['git+https://host:8443/a@v1'],
    ['https://host/feed@Local/simple?mail=a@b'],
    ['https://__token__:${PIP_TOKEN}@host/simple'],
  ])
    assert.equal(withoutLogins(written), clean);
});

test("a requirements file's own index comes before that of pip.conf", async (t) => {
  const [index, mirror] = [await servePrivateIndex(t), await servePrivateIndex(t)];
  const project = new Project(t, {
    'pipeline.yaml': `${DECLARED}\ntargets: { ${use('plain')} }`,
    'requirements.txt': `--index-url ${index.at('simple')}\nplain`,
    '../pip.conf': `[global]\nindex-url = ${mirror.at('simple')}\n`,
  });
  const env = { PIP_CONFIG_FILE: `${project.base}/pip.conf`, UV_CACHE_DIR: `${project.base}/uv-cache` };
  assert.deepEqual([(await project.build([], { env })).ran, mirror.requests], [['use'], []]);
});

for (const [kind, modules, lines] of [
  ['an extra index', ['plain', 'built'], (index) => `--extra-index-url ${index.at('simple')}\nplain\nbuilt`],
  ['a page of links', ['plain', 'built'], (index) => `-f ${index.at('links/')}\nplain\nbuilt`],
  [
    'a direct address and a git repository',
    ['plain', 'cloned'],
    (index, revision) =>
      `plain @ ${index.at('files/plain-1.0-py2.py3-none-any.whl')}\ngit+${index.at('git/cloned')}@${revision}`,
  ],
])
  test(`the login of ${kind} reaches no build, lock, store, remote or archive`, needsSandbox(), async (t) => {
    const repositories = new Project(t);
    for (const [name, text] of Object.entries(sourceFiles('cloned')))
      repositories.write({ [`cloned/${name}`]: text });
    const revision = commit(repositories.path('cloned'));
    const index = await servePrivateIndex(t, { git: (await serveGit(t, repositories.dir)).host });
    const project = new Project(t, {
      'pipeline.yaml': `${DECLARED}\ntargets: { ${use(...modules)} }`,
      'requirements.txt': lines(index, revision),
    });
    const env = { ...(await surroundings(t, project)), CMBUILD_REMOTE: `file://${project.path('remote')}` };
    const locked = await project.run(['lock'], { env });
    assert.equal(locked.code, 0, locked.stderr);
    assert.match(project.read('outputs/use/o'), /UV_CACHE_DIR/);
    assert.ok(project.read('cmbuild.lock').includes(`http://${index.host}/`));
    await project.run(['cache', 'export', 'all.tar.gz'], { env });
    const archive = String(gunzipSync(readFileSync(project.path('all.tar.gz'))));
    assertNoLogin(project, ['cache', 'outputs', 'remote'], locked.stdout, locked.stderr, archive);

    // A new password is no change, and is the one that the next installation uses.
    index.login = `${MARKER}-token:`;
    project.write({ 'requirements.txt': lines(index, revision) });
    assert.deepEqual((await project.build([], { env })).ran, []);
    project.remove('cache/environments');
    assert.deepEqual((await project.build(['--force'], { env })).ran, ['use']);
  });

test('a lock that steps have made is installed with the login of the file that it came from', async (t) => {
  const index = await servePrivateIndex(t, { more: ['ipykernel'] });
  const project = new Project(t, {
    'pipeline.yaml': `targets:
  metadata: { rule: notebook.metadata, in: { notebook: a.ipynb } }
  list: { rule: notebook.requirements, in: { metadata: ":metadata", base: base.txt } }
  pins: { rule: python.lock, in: { requirements: ":list" } }
  dockerfile: { rule: docker.dockerfile, in: { pins: base.txt } }
  ${use('plain').replace('{', '{ environment: ":pins",')}`,
    'a.ipynb': notebook(['1']),
    'base.txt': `--extra-index-url=${index.at('simple')}\nplain\n`,
  });
  const env = await surroundings(t, project);
  await project.build(['pins', 'dockerfile'], { env });
  assert.deepEqual((await project.build([], { env })).ran, ['use']);
  assert.equal((await project.run(['lock'], { env })).code, 0);
  assert.ok(project.read('outputs/dockerfile/Dockerfile').includes(`http://${index.host}/simple`));
  assertNoLogin(project, ['cache', 'outputs']);
});

test('a login that a variable fills in stays a variable in the lock', needsSandbox(), async (t) => {
  const index = await servePrivateIndex(t, { form: 'json' });
  const address = `http://\${PIP_NAME}:\${PIP_WORD}@${index.host}/simple`;
  const project = new Project(t, {
    'pipeline.yaml': `${DECLARED}\ntargets: { ${use('built')} }`,
    'requirements.txt': `--extra-index-url ${address}\nbuilt\n`,
  });
  const [PIP_NAME, PIP_WORD] = LOGIN.split(':');
  await project.build(['lock'], { env: { ...(await surroundings(t, project)), PIP_NAME, PIP_WORD } });
  assert.ok(project.read('cmbuild.lock').includes(address));
  assertNoLogin(project, ['cache', 'outputs']);
});

test('no error message contains the login', async (t) => {
  const index = await servePrivateIndex(t);
  const wrong = (path) => index.at(path).replace('pass', 'wrong');
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { pins: { rule: python.lock, in: { requirements: r.txt } } }',
  });
  const env = await surroundings(t, project);
  for (const [lines, flags, said] of [
    [`-f ${wrong('links/')}\nplain`, [], /401/],
    [`--extra-index-url ${wrong('simple')}\nplain`, [], /authentication credentials/],
    [`plain @ ${index.at('files/plain')} nonsense`, [], /parse/],
    [`-e git+${index.at('git/a')}`, [], /cannot be locked/],
    [`-i ${index.at('simple')}\nplain`, ['--offline'], /no answer on record/],
  ]) {
    const { stdout, stderr, reason } = await project.write({ 'r.txt': lines }).build(flags, { env, code: 1 });
    assert.match(reason('pins'), said);
    assertNoLogin(project, ['cache'], stdout, stderr);
  }
});

// The files are what the first release left after `cmbuild lock`. Their index is long gone, so nothing can be
// resolved or installed here.
for (const kept of [
  ['cmbuild.lock', 'cache/'],
  ['cache/'],
  ['cmbuild.lock', 'cache/results', 'cache/blobs', 'cache/store'],
])
  test(`answers that were kept with a password still hold, in ${kept.join(' and ')}`, async (t) => {
    const files = JSON.parse(
      readFileSync(new URL('../../store/format-1-password.json', import.meta.url), 'utf8'),
    );
    const isKept = ([name]) => !/^(cache|cmbuild)/.test(name) || kept.some((start) => name.startsWith(start));
    const project = new Project(t, Object.fromEntries(Object.entries(files).filter(isKept)));
    const keysIn = (lock) => lock.match(/key: \w+/g);
    const first = await project.build(['lock', '--offline']);
    assert.deepEqual([first.ran, first.restored], [['pins'], ['declared', 'made']]);
    assert.deepEqual(keysIn(project.read('cmbuild.lock')), keysIn(files['cmbuild.lock']));
    assertNoLogin(project, ['outputs', 'cache/answers']);

    // So do they from the new lock alone, and once the password has been changed.
    project.remove('cache/answers');
    for (const name of ['a.txt', 'b.txt']) project.edit(name, 'pass', 'new');
    assert.deepEqual((await project.build(['lock', '--offline'])).ran, ['pins']);
    assert.equal((await project.run(['cache', 'gc', '--max-age', '0s'])).code, 0);
    assertNoLogin(project, ['cache']);
  });
