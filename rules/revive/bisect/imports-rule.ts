// The rule bisect.imports.

import { defineRule } from '../../../src/index.js';
import { writeJson } from '../../lib/json.js';
import { codeOf, maskMagics, openNotebook } from '../../notebook/index.js';
import { prefixesOf, readCode } from '../../python/index.js';

export interface Imports {
  /** The modules that could be imported. */
  readonly imported: readonly string[];
}

const MARK = 'cmbuild imported ';
/** Runs on Python 2.7 too. If an import ends the process, the modules after it count as failed. */
const IMPORT_EACH = `import sys
for name in sys.argv[1:]:
    try: __import__(name)
    except BaseException: continue
    sys.stdout.write("\\n${MARK}" + name + "\\n")
    sys.stdout.flush()`;

export const importsRule = defineRule({
  description: "Lists those of a notebook's modules that an environment can import, for `cmbuild bisect`",
  revision: 1,
  inputs: { notebook: { description: 'Give it a notebook or a script.' } },
  out: ['imports.json'],

  async run(step) {
    const reading = await openNotebook(step.file('notebook'));
    const modules = new Set<string>();
    for (const code of 'notebook' in reading ? codeOf(reading.notebook) : [])
      for (const module of (await readCode(maskMagics(code))).imports)
        for (const prefix of prefixesOf(module)) modules.add(prefix);
    step.fs.makeFolder('empty');
    const { stdout } = await step.run({
      argv: ['python', '-c', IMPORT_EACH, ...[...modules].sort()],
      env: { MPLBACKEND: 'Agg', PYTHONDONTWRITEBYTECODE: '1' },
      sandbox: { folder: 'empty' },
    });
    const lines = new Set(stdout.split('\n'));
    const imported = [...modules].filter((module) => lines.has(MARK + module)).sort();
    writeJson(step, 'imports.json', { imported } satisfies Imports);
  },
});
