// The manual: its references are those of today's code, and its links lead somewhere.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from './rig.js';

test('the generated references are up to date', () => {
  const { status, stderr } = spawnSync(process.execPath, [`${ROOT}/scripts/docs.js`, '--check'], {
    encoding: 'utf8',
  });
  assert.equal(status, 0, stderr);
});

test('every link in the docs leads to a file, and to a heading in it', () => {
  const pages = [
    'README.md',
    'CHANGELOG.md',
    ...readdirSync(`${ROOT}/docs`, { recursive: true }).map((name) => `docs/${name}`),
  ];
  const anchorsIn = (path) =>
    readFileSync(path, 'utf8')
      .match(/^#+ .*/gm)
      .map((heading) =>
        heading
          .replace(/^#+ |[^\w -]/g, '')
          .toLowerCase()
          .replaceAll(' ', '-'),
      );
  const broken = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      [...readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
        .filter(([, file, anchor]) => {
          const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
          return !existsSync(path) || (anchor !== undefined && !anchorsIn(path).includes(anchor));
        })
        .map(([link]) => `${page} ${link}`),
    );
  assert.deepEqual(broken, []);
});
