// Saves V8's compiled code of the bundles. V8 compiles a function when it is first called, so this makes a few
// small builds first.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import bundles from '../dist/src/bundles.cjs';
import { main } from '../dist/src/cli/main.js';

const PIPELINE = `
vars: { text: "more" }
targets:
  copy:
    each: { file: src/*.txt }
    in: { text: "\${{ each.file }}" }
    out: [copy.txt]
    run: cp \${{ in.text }} copy.txt
  all:
    gather: { texts: ":copy/copy.txt" }
    out: [all.txt]
    run: |
      cat \${{ in.texts }} > all.txt; echo \${{ vars.text }} >> all.txt
`;

const folder = mkdtempSync(join(tmpdir(), 'cmbuild-compile-'));
try {
  mkdirSync(`${folder}/src`);
  const edits = [{ 'pipeline.yaml': PIPELINE, 'src/a.txt': 'a', 'src/b.txt': 'b' }, { 'src/a.txt': 'c' }, {}];
  for (const files of edits) {
    for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}`, text);
    await sleep(30);
    await main(['-C', folder, '-j', '2', '--remote', 'none']);
  }
  bundles.saveCompiledCode();
} finally {
  rmSync(folder, { recursive: true });
}
