// What is derived from a release's sources. The sources are written here, in the forms that libraries use.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parsePython, pythonParser } from '../../dist/rules/python/index.js';
import { inlined } from '../../dist/rules/repair/derived/changes/inlined-calls.js';
import { findMember, findName, successorsOf } from '../../dist/rules/repair/derived/changes/name-changes.js';
import {
  newParameterFor,
  newStringsFor,
  takesKeyword,
} from '../../dist/rules/repair/derived/changes/parameter-changes.js';
import { MINED_FILES } from '../../dist/rules/repair/derived/from-mined-entries.js';
import { ReleaseApi } from '../../dist/rules/repair/derived/releases/release-api.js';
import { ReleaseHistory } from '../../dist/rules/repair/derived/releases/release-history.js';
import { readEntries } from '../../dist/rules/repair/read-catalogue.js';
import { readPackFile } from '../../dist/src/index.js';

const api = new ReleaseApi(await pythonParser(), '1.0', {
  'lib/__init__.py': `
from ._core import *
from . import tables
def __getattr__(name):
    return {'hue': 'tint',
    }[name]
`,
  'lib/tables/__init__.py': '__getattr__ = lazy()',
  'lib/tables/__init__.pyi': 'from ._table import Table',
  'lib/tables/_table.py': `
class Base:
    def rows(self, n=5): ...
    lines = rows
    @property
    def width(self):
        warn("width is deprecated")
        return self.columns
    def count(self):
        warnings.warn("count is deprecated")
        return len(self.rows(n=None))
    def peek(self):
        return self._rows[0]
class Table(Base):
    def __init__(self, size=1, height=None, hide=None, show=True, seed=0):
        if size != 1:
            warnings.warn("size will be removed")
            height = size
        show = not hide
`,
  'lib/_core.py': `
def tint(image, amount=1): ...
def disk(centre, radius, shape=None): ...
def shade(image, amount=1):
    warn('shade is deprecated')
    return tint(image, amount=amount)
def darken(image, amount=2):
    warn('darken is deprecated')
    return tint(image, amount)
def stain(*args, **kwargs):
    warn('stain was renamed to '
         '\`tint\`')
    kwargs.setdefault('amount', 3)
    return tint(*args, **kwargs)
@deprecated("Use :func:\`~lib.tint\` instead")
def dye(image):
    image = image + 1
    return image
colour = deprecate('colour', tint)
def circle(r, c, radius, shape=None):
    warn('circle is deprecated')
    return disk((r, c), radius, shape=shape)
class deprecate_flat_kwarg:
    mapping = deprecate_kwarg({'flat': 'axis'})
    convert = {True: -1, False: None}
@rename_parameter('0.9', 's', 'text')
@deprecate_positional_args(allowed=['gone', 'text'])
@deprecate_flat_kwarg()
def draw(text, axis=None, normed=None, density=False, gone=0, loss='log'):
    """Draws.

    Parameters
    ----------
    normed : bool
        Deprecated; use the density keyword instead.
    gone : int
        How far.
    """
    if loss == 'log':
        warn("The loss 'log' is deprecated. Use \`loss='log_loss'\`")
`,
});

test('a name leads to its successor, which is the same only if the code shows it', () => {
  const successor = (name) => {
    const all = successorsOf(api, findName(api, `lib.${name}`), `lib.${name}`);
    return all.filter((each) => api.resolve(each.name)).map((each) => [each.name, each.isSame])[0];
  };
  for (const name of ['shade', 'colour', 'hue']) assert.deepEqual(successor(name), ['lib.tint', true], name);
  for (const name of ['stain', 'dye']) assert.deepEqual(successor(name), ['lib.tint', false], name);
  assert.equal(successor('darken'), undefined);
  assert.equal(findName(api, 'lib.never'), undefined);
});

test('a member is found through a class that has since moved', () => {
  const successors = (name) => successorsOf(api, findMember(api, ['lib.grid._new.Table'], name), name);
  assert.deepEqual(successors('lines'), [{ name: 'rows', isSame: true }]);
  assert.deepEqual(successors('width'), [{ name: 'columns', isSame: true }]);
  assert.deepEqual(successors('peek'), []);
});

test('a function that only returns an expression is written out, with its old defaults', () => {
  const rewrite = (name, code) =>
    inlined(api, api.resolve(name), parsePython(code).all('call')[0])?.replacement;
  assert.equal(rewrite('lib.circle', 'f(1, 2, radius=3)'), 'lib.disk(($a0, $a1), $a2)');
  assert.equal(rewrite('lib.darken', 'f(x)'), 'lib.tint($a0, 2)');
  assert.equal(rewrite('lib.tables.Table.count', 't.count()'), 'len($x.rows(n=None))');
  assert.equal(rewrite('lib.tables.Table.peek', 't.peek()'), undefined);
  assert.equal(rewrite('lib.circle', 'f(*all)'), undefined);
});

test('a parameter leads to its successor, and to the change in its values', () => {
  const today = ['text', 'axis', 'density', 'height', 'show', 'rng'].map((name) => ({
    name,
    kind: 'keyword',
  }));
  const successor = (callee, old) => newParameterFor(api, api.resolve(callee), old, today);
  assert.deepEqual(successor('lib.draw', 'normed'), { name: 'density', isSame: false });
  assert.equal(successor('lib.draw', 's').name, 'text');
  assert.equal(successor('lib.draw', 's').values, undefined);
  assert.equal(successor('lib.draw', 'flat').values.get('True'), '-1');
  assert.equal(successor('lib.draw', 'gone'), undefined);
  assert.deepEqual(successor('lib.tables.Table', 'size'), { name: 'height', isSame: true });
  assert.equal(successor('lib.tables.Table', 'hide').values.get('True'), 'False');
  assert.deepEqual(
    ['s', 'flat', 'normed', 'never'].map((each) => takesKeyword(api, api.resolve('lib.draw'), each)),
    [true, true, true, false],
  );
  assert.deepEqual(newStringsFor(api, api.resolve('lib.draw'), 'log'), ['log_loss']);
});

test('the last release with a name is found in a few reads, with a date or without', async () => {
  const series = Array.from({ length: 30 }, (_each, minor) => ({
    name: `1.${minor}`,
    version: `1.${minor}.2`,
    began: `${1990 + minor}-01-01`,
  }));
  const search = async (from, to, day) => {
    const history = new ReleaseHistory(undefined, 'lib', '2.0.1', series, '2025-01-01');
    let reads = 0;
    history.read = async (version) => ({ version, minor: Number(version.split('.')[1]), reads: ++reads });
    const last = await history.lastWith(
      ({ minor }) => (from <= minor && minor <= to ? true : undefined),
      day,
    );
    assert.ok(reads <= 9, `${reads} reads`);
    return last && [last.api.version, last.removedIn];
  };
  assert.deepEqual(await search(4, 12), ['1.12.2', '1.13']);
  assert.deepEqual(await search(2, 2, '1992-06-01'), ['1.2.2', '1.3']);
  assert.deepEqual(await search(20, 29, '1992-06-01'), ['1.29.2', '2.0']);
  assert.equal(await search(40, 40), undefined);
});

test('the mined entries are valid, and each names its version', () => {
  const entries = MINED_FILES.flatMap((file) => readEntries(file.pathname, readPackFile(file)));
  assert.ok(entries.length > 50);
  for (const { reason } of entries) assert.match(reason, /^[\w-]+ \d+\.\d+: /);
});
