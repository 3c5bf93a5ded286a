// A step's copies of its inputs may be reused by a later step. Whatever a step does to them, the next reads the originals.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { Project } from '../rig.js';

const NAMES = Array.from({ length: 210 }, (_item, index) => `f${index}`);
const LIST = 'find in | sort; find in -type f | sort | xargs grep -H ""; find in -type f -perm -u+x';

/** The gather lists its inputs, notes the inode of one, and then runs the command in `after`. */
const gathering = (t, after) =>
  new Project(t, {
    ...Object.fromEntries(NAMES.map((name) => [`src/${name}`, `${name}\n`])),
    'extra/one': 'one\n',
    'pipeline.yaml': `targets:
  parts: { in: { src: "src/*" }, out: [d], run: cp -r src d }
  extra: { each: { f: "extra/*" }, in: { f: "@{each.f}" }, out: [o], run: "cp @{in.f} o" }
  all:
    gather: { parts: ":parts/d", extra: ":extra/o" }
    out: [list]
    run: |
      { ${LIST}; } > list
      stat -c %i.%z in/parts/d/f9 >> $BASE/inodes
      ${after}`,
  });

async function assertAsFromNothing(t, project, after) {
  const clean = gathering(t, after);
  for (const folder of ['src', 'extra']) {
    clean.remove(folder);
    clean.write(
      Object.fromEntries(
        project.files(folder).map((name) => [`${folder}/${name}`, project.read(`${folder}/${name}`)]),
      ),
    );
  }
  await clean.build();
  assert.equal(project.read('outputs/all/list'), clean.read('outputs/all/list'));
}

const linesOf = (project, name) => project.read(`../${name}`).trim().split('\n');

test('a large gather keeps the files that are unchanged, and gets the changed, new and removed ones', async (t) => {
  const project = gathering(t, 'true');
  await project.build();
  project.write({ 'src/f1': 'edited\n', 'src/new': 'new\n' }).remove('src/f2');
  assert.deepEqual((await project.build()).ran, ['all', 'parts']);
  assert.equal(new Set(linesOf(project, 'inodes')).size, 1);
  await assertAsFromNothing(t, project, 'true');
  assert.equal((await project.run(['cache', 'gc', '--max-age', '30d'])).code, 0);
  assert.equal(project.has('cache/index/gathered'), false);
});

for (const [what, after] of Object.entries({
  'edits a file and sets its time back':
    'f=in/parts/d/f5; sleep 0.02; echo f6 > $f; touch -r in/parts/d/f6 $f',
  'adds a file': 'echo > in/parts/d/added',
  'adds a folder': 'mkdir in/parts/added',
  'removes a file': 'rm in/parts/d/f5',
  'makes a file executable': 'sleep 0.02; chmod +x in/parts/d/f5',
  'puts a link in place of a folder': 'mv in/parts/d $BASE/moved$$; ln -s $BASE/moved$$ in/parts/d',
}))
  test(`a gather that ${what} has the true files at its next run`, async (t) => {
    const project = gathering(t, after);
    await project.build();
    const first = project.read('outputs/all/list');
    project.write({ 'extra/one': 'two\n' });
    assert.deepEqual((await project.build()).ran, ['all', 'extra:one']);
    assert.equal(project.read('outputs/all/list'), first.replace('o:one', 'o:two'));
  });

test('a kept gather that is edited between builds is not used', async (t) => {
  const project = gathering(t, 'true');
  await project.build();
  const kept = project.files('cache/index/gathered').find((path) => path.endsWith('/f5'));
  project.write({ [`cache/index/gathered/${kept}`]: 'f6\n', 'extra/one': 'two\n' });
  await project.build();
  assert.match(project.read('outputs/all/list'), /d\/f5:f5$/m);
});

const LARGE = Buffer.alloc(9_000_000, 'x');
const reading = (t, after) =>
  new Project(t, {
    large: LARGE,
    'pipeline.yaml': `targets:
  read:
    each: { n: [1, 2, 3, 4, 5, 6] }
    in: { large: large }
    out: [sum]
    run: "echo @{each.n} >> $BASE/link; sha256sum < large > sum; sleep 0.02; ${after}"`,
  });

for (const [what, after] of Object.entries({
  'only read it': 'true',
  'write into it': 'printf y | dd of=large conv=notrunc; touch -d 2000-01-01T00:00:00Z large',
  'keep a link to it': 'ln -f large $BASE/link',
}))
  test(`steps that share a large input and ${what} all read the original`, async (t) => {
    const project = reading(t, after);
    await project.build(['-j1']);
    const sum = `${createHash('sha256').update(LARGE).digest('hex')}  -\n`;
    assert.deepEqual(Object.values(project.tree()), Array(6).fill(sum));
    assert.equal(project.read('large'), LARGE.toString());
  });
