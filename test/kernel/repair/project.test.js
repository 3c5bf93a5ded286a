// `cmbuild revive` on a whole project, and `cmbuild shell` in its environment.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';

const FILES = {
  'lib/__init__.py': '',
  'lib/sums.py': 'def total(n):\r\n    return sum(xrange(n))\r\n',
  'a_plot.ipynb': notebook(['from lib.sums import total\nprint total(int(open("data/n.txt").read()))']),
  'make.py': 'from lib import sums\nopen("data/n.txt", "w").write(str(sums.total(4)))\n',
  'data/n.txt': 'stale',
  'tests/test_sums.py': `from lib.sums import total
def check(n, wanted):
    assert total(n) == wanted
class TestTotal:
    def setup(self):
        self.n = 3
    def test_total(self):
        yield check, self.n, 3
`,
  '.env': 'KEY=secret\n',
};

/** Starts the registered kernel as Jupyter does, and prints what a cell gives. */
const CLIENT = `
from jupyter_client.manager import start_new_kernel
import sys
manager, client = start_new_kernel(kernel_name=sys.argv[1], startup_timeout=100)
client.execute_interactive("import os; print(os.environ['USER'], open('data/n.txt').read())", timeout=100)
manager.shutdown_kernel()`;

test('a project is revived as one, and its environment can be worked in', needsSandbox(), async (t) => {
  const project = new Project(t, FILES);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.org', ...args], {
      cwd: project.dir,
      encoding: 'utf8',
    });
  for (const words of ['init -q', 'add .', 'commit -qm old']) git(...words.split(' '));
  const args = ['revive', '.', '--no-reference', '--set', 'vars.base=[]', ...SHARED_STORE];
  // The file that make.py writes differs from the committed one.
  const first = await project.build(args, { code: 3 });

  await t.test('its entries share the repair of a module, their files and one environment', () => {
    assert.deepEqual(
      first.notebooks.map(({ path, verdict, after, fits_patch }) => [path, verdict, after, fits_patch]),
      [
        ['a_plot.ipynb', 'repaired', ['make.py'], true],
        ['make.py', 'repaired', [], true],
        ['tests/test_sums.py', 'repaired', [], true],
      ],
    );
    assert.match(project.read('outputs/revive/a_plot/log.txt'), /^15$/m);
    assert.deepEqual(first.patched, ['a_plot.ipynb', 'lib/sums.py', 'tests/test_sums.py']);
    for (const { requirements } of first.notebooks)
      assert.equal(project.read(requirements), project.read(first.requirements));
    assert.match(project.read(first.report), /^lib\/sums\.py:\n.*xrange/m);
    assert.match(project.read(first.patch), /^\+ +def setup_method\(self\):.*^\+ +check\(self\.n, 3\)$/ms);
    git('apply', '--check', first.patch);
    assert.equal(git('status', '--porcelain', '--untracked-files=no'), '');
  });

  await t.test('a dry run and why find nothing to do', async () => {
    assert.equal((await project.build([...args, '-n'])).counts.ran, 0);
    const { steps } = await project.build(['why', '.']);
    assert.deepEqual(
      steps.map(({ status }) => status),
      Array(4).fill('fresh'),
    );
  });

  await t.test('a second revive runs nothing, and --write applies the patch', async () => {
    const { stderr, written } = await project.build([...args, '--write'], { code: 3 });
    assert.doesNotMatch(stderr, /\] ran /);
    assert.deepEqual(written, first.patched);
    assert.equal(project.read('lib/sums.py'), 'def total(n):\r\n    return sum(range(n))\r\n');
    git('apply', '--check', '--reverse', first.patch);
  });

  await t.test('log, why and list take its paths', async () => {
    const printed = async (...words) => (await project.run(words)).stdout;
    assert.match(await printed('log', 'a_plot.ipynb'), /^15$/m);
    assert.match(await printed('why', 'make.py'), /lib\/sums\.py changed.*revive:make\.py would run/s);
    assert.match(await printed('list'), /^revive:a_plot /m);
  });

  await t.test('a shell has its packages and its files, but not its hidden ones', async () => {
    const input = 'python -m pytest -q -p no:cacheprovider && cat .env && ls .git && touch made; exit 7';
    const { code, stdout, stderr } = await project.run(['shell', '.'], { input });
    assert.equal(code, 7, stderr);
    assert.match(stdout, /1 passed/);
    assert.doesNotMatch(stdout, /secret|HEAD/);
    assert.ok(project.has('made'));
  });

  await t.test('Jupyter can start it as a kernel, which is in the sandbox', async () => {
    const env = { JUPYTER_DATA_DIR: `${project.base}/jupyter` };
    const { kernel } = await project.build(['shell', '.', '--kernel'], { env });
    const client = ['shell', '.', '--unsandboxed', '--', 'python', '-c', CLIENT, kernel];
    const { stdout, stderr } = await project.run(client, { env });
    assert.match(stdout, /^sandbox stale$/m, stderr);
  });
});

test(
  'tests that stay broken keep no other test from its repair, and lend the patch no edit',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      '.git/HEAD': '',
      'setup.cfg': '[pytest]\r\nnorecursedirs = old\r\n',
      'counts.txt': '3',
      'lib/__init__.py': 'from .version import VERSION\nfrom .sums import Sums, letters\n',
      'lib/version.py': 'VERSION = 1\n',
      'lib/sums.py': `import inspect, string
def letters():
    return string.uppercase
class Sums:
    def total(self, n):
        return sum(xrange(n))
    def half(self, n):
        return n / 2
    def names(self):
        try:
            return inspect.getargspec(self.total).args
        except Exception:
            raise ValueError('no names')
    def places(self):
        return range(2)
    def one(self):
        return {1: 2}.has_key(1)
`,
      'lib/tests/__init__.py': '',
      'lib/tests/test_other.py':
        'from ..sums import Sums\ndef test_half():\n    assert Sums().half(3) == 1\n',
      'lib/tests/test_a.py': `import pytest, unittest; from nose import with_setup
from .. import Sums, letters
N = int(open('counts.txt').read())
@pytest.mark.parametrize('n', [1, 2])
def test_wrong(n):
    assert len(letters()) == 0, 'too many'
def test_total():
    assert Sums().total(N) == 3
def test_names():
    assert Sums().names() == ['self', 'n']
def test_one():
    assert Sums().one()
def test_places():
    unittest.TestCase().assertEqual(Sums().places(), [0, 1])
def fill():
    global filled
    filled = 1
@with_setup(fill)
def test_filled():
    assert filled == 1
class test_small:
    def test_inside(self):
        assert N == 3
@pytest.mark.skip
def test_later():
    pass
`,
    });
    const args = ['revive', 'lib', '--no-reference', '--set', 'vars.base=[]', ...SHARED_STORE];
    const { notebooks, patch, patched } = await project.build(args, { code: 1 });
    const wrong = (n) => ({
      name: `lib/tests/test_a.py::test_wrong[${n}]`,
      error: 'AssertionError: too many',
      place: 'lib/tests/test_a.py:6',
    });
    assert.deepEqual(
      notebooks.map(({ verdict, tests, fits_patch }) => [verdict, tests, fits_patch]),
      [
        ['broken', { passed: 6, skipped: 1, failed: [wrong(1), wrong(2)] }, true],
        ['repaired', { passed: 1, skipped: 0, failed: [] }, true],
      ],
    );
    assert.deepEqual(patched, ['lib/sums.py', 'lib/tests/test_a.py', 'setup.cfg']);
    assert.doesNotMatch(project.read(patch), /ascii_uppercase/);
    assert.match(project.read(patch), /^\+ +return n \/\/ 2$.*^\+\[tool:pytest\]\r$/ms);
    const { stdout } = await project.run(args);
    assert.match(
      stdout,
      /test_a\.py: 6 tests pass, 2 fail, 1 skipped.*\n {2}test_wrong\[1\] and 1 more: lib\/tests\/test_a\.py:6: AssertionError/,
    );
    assert.doesNotMatch((await project.run(['log', 'lib/tests/test_a.py'])).stdout, /could not be loaded/);
  },
);

test("a shell in a target's environment builds that, and not the target", needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `targets:
  train: { each: { n: [1, 2] }, environment: { requirements: [ipykernel] }, run: "exit @{each.n}" }
  plain: { run: "true" }`,
  });
  const command = ['--', 'python', '-c', 'import ipykernel, os; print(os.getcwd())'];
  const { stdout, stderr } = await project.run(['shell', 'train:2', ...SHARED_STORE, ...command]);
  assert.equal(stdout, `${project.dir}\n`, stderr);
  assert.match(await project.refusal(['shell', 'plain']), /plain has no environment/);
  assert.match(await project.refusal(['shell', 'absent.ipynb']), /has not been revived/);
});
