// Reading and writing zip archives.

import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { writeZip, zipMembers } from '../../dist/rules/lib/files/zip.js';
import { StepFiles } from '../../dist/src/engine/execute/step-files.js';
import { Project } from '../rig.js';

const input = (name, ...parts) => ({
  name,
  async *chunks() {
    for (const part of parts) {
      if (part instanceof Error) throw part;
      yield Buffer.from(part);
    }
  },
});

async function contents(fs, path) {
  const found = {};
  for await (const { name, open } of zipMembers(fs, path)) found[name] = await text(await open());
  return found;
}

test('the same files give the same archive, which another library can read', async (t) => {
  const fs = new StepFiles(new Project(t).dir);
  const files = [input('train/é.csv', 'a,b\n', '1,2\n'), input('empty')];
  await writeZip(fs, 'a.zip', files);
  await writeZip(fs, 'b.zip', files);
  assert.deepEqual(fs.read('a.zip'), fs.read('b.zip'));
  assert.equal(strFromU8(unzipSync(fs.read('a.zip'))['train/é.csv']), 'a,b\n1,2\n');
  assert.deepEqual(await contents(fs, 'a.zip'), { 'train/é.csv': 'a,b\n1,2\n', empty: '' });
});

test('an input that cannot be read fails the archive, and does not hang it', async (t) => {
  const fs = new StepFiles(new Project(t).dir);
  await assert.rejects(writeZip(fs, 'a.zip', [input('a', 'start', new Error('it changed'))]), /it changed/);
});

test('an unusual name is read as it is, and a truncated archive is an error', async (t) => {
  const fs = new StepFiles(new Project(t).dir);
  const archive = zipSync({ '../up': strToU8('1'), 'a\\b': strToU8('2') });
  fs.write('odd.zip', archive);
  assert.deepEqual(await contents(fs, 'odd.zip'), { '../up': '1', 'a\\b': '2' });
  fs.write('short.zip', archive.slice(0, -10));
  await assert.rejects(contents(fs, 'short.zip'), /truncated/);
});
