// What a rule's body can do with `step.fs` and `step.host`.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';

/** A project whose rule runs `script` in its folder, then `body`. */
const withBody = (script, body) => ({
  'private/key': 'secret',
  'rules/mine.js': `
    import assert from 'node:assert/strict';
    import { text } from 'node:stream/consumers';
    import { pipeline } from 'node:stream/promises';
    export default {
      out: ['o'],
      async run(step) {
        const { fs, host } = step;
        const project = new URL('..', import.meta.url).pathname;
        await step.run({ argv: ['bash', '-ec', ${JSON.stringify(script)}, '', project] });
        ${body}
        step.write('o', 'done');
      },
    };`,
  'pipeline.yaml': 'targets: { t: { rule: mine } }',
});

test('a rule reads, writes, moves, links and removes files in its folder', async (t) => {
  const body = `
    assert.deepEqual(fs.list('made'), ['a', 'b', 'link']);
    assert.equal(fs.stat('made/link').kind, 'link');
    assert.equal(fs.readLink('made/link'), 'a');
    assert.equal(String(fs.read('made/link')), 'one');
    assert.equal(fs.stat('made/a/below'), undefined);
    const { signature } = fs.stat('made/a');
    fs.link('made/a', 'new/linked');
    fs.copy(step.folder + '/made/a', 'new/copied');
    assert.throws(() => fs.copy('made/a', 'made/a'), /onto itself/);
    fs.write('made/a', 'longer', { executable: true });
    assert.notEqual(fs.stat('made/a').signature, signature);
    assert.ok(fs.stat('made/a').executable);
    await pipeline(fs.readStream('new/linked'), fs.writeStream('new/deep/streamed'));
    fs.move('new', 'moved/here');
    for (const name of ['linked', 'copied', 'deep/streamed'])
      assert.equal(await text(fs.readStream('moved/here/' + name)), 'one');
    for (const path of ['moved', 'made/b', 'absent']) fs.remove(path);
    assert.deepEqual([fs.list('.'), fs.list('made')], [['made'], ['a', 'link']]);
    fs.remove('made');`;
  const project = new Project(
    t,
    withBody('mkdir made; cd made; touch b; printf one > a; ln -s a link', body),
  );
  await project.build();
  assert.equal(project.read('outputs/t/o'), 'done');
});

test('no link that a command leaves takes a rule out of its folder', async (t) => {
  const body = `
    fs.write('own', '');
    for (const attempt of [
      () => fs.read('file'),
      () => fs.readStream('folder/key'),
      () => fs.read(project + 'private/key'),
      () => fs.list('folder'),
      () => fs.stat('folder/key'),
      () => fs.write('folder/new/key', ''),
      () => fs.makeFolder('folder/new'),
      () => fs.move('folder/key', 'taken'),
      () => fs.move('own', 'folder/key'),
      () => fs.copy('file', 'taken'),
      () => fs.link('file', 'taken'),
      () => fs.remove('folder/key'),
      () => fs.remove('..'),
    ])
      assert.throws(attempt, /leaves the step's folder/, String(attempt));
    assert.throws(() => fs.read('pipe'), /pipe is not a regular file/);
    fs.write('file', 'replaces the link');
    for (const path of ['folder', 'file', 'pipe', 'own']) fs.remove(path);`;
  const script = 'ln -s "$1private" folder; ln -s "$1private/key" file; mkfifo pipe';
  const project = new Project(t, withBody(script, body));
  await project.build();
  assert.equal(project.read('private/key'), 'secret');
});

test('a rule sees the programs, variables and files of the machine', async (t) => {
  const body = `
    assert.match(host.which('bash'), /^\\/.*bash$/);
    assert.equal(host.which('no-such-program'), undefined);
    assert.ok(host.variable('PATH'));
    assert.deepEqual(host.list(project + 'private'), ['key']);
    assert.deepEqual(host.list(project + 'private', 'folder'), []);
    assert.equal(host.stat(project + 'private/key').size, 6);
    assert.equal(host.stat(project + 'absent'), undefined);
    assert.equal(String(host.read(project + 'private/key')), 'secret');`;
  await new Project(t, withBody('true', body)).build();
});
