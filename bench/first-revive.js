// A new user's first `revive`, beside making an environment with uv and running the notebook with Jupyter.
//
//   node bench/first-revive.js [RUNS]

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { measure, printRow, ratioOf, scratch, show, summarise } from './measure.js';
import { CLI, writeFiles } from './tools.js';

const runs = Number(process.argv[2] ?? 5);
const CELLS = [
  'import matplotlib.pyplot as plt\nimport pandas as pd',
  "table = pd.DataFrame({'x': range(20), 'y': [n * n for n in range(20)]})\ntable.describe()",
  "table.plot(x='x', y='y')\nplt.show()",
];
const NOTEBOOK = JSON.stringify({
  nbformat: 4,
  nbformat_minor: 4,
  metadata: {
    kernelspec: { name: 'python3', display_name: 'Python 3', language: 'python' },
    language_info: { name: 'python', version: '3.11.7' },
  },
  cells: CELLS.map((source) => ({
    cell_type: 'code',
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  })),
});
const DIRECT = `uv venv -q venv && . venv/bin/activate && uv pip install -q pandas matplotlib ipykernel nbclient &&
  jupyter execute --output ran.ipynb plot.ipynb`;

/** Each run has a new folder, and no font cache. */
function inNewFolder(uvCache, argv, ran) {
  const folder = join(scratch, 'work');
  writeFiles(folder, { 'plot.ipynb': NOTEBOOK });
  const places = [`UV_CACHE_DIR=${uvCache ?? `${scratch}/work/.uv`}`, `XDG_CACHE_HOME=${folder}/.cache`];
  const run = measure(['env', ...places, ...argv], folder);
  if (!ran(run.text, folder)) throw new Error(`${argv.join(' ')} did not run the notebook:\n${run.text}`);
  rmSync(folder, { recursive: true });
  return run;
}

const revive = (uvCache) =>
  inNewFolder(uvCache, [process.execPath, CLI, 'revive', '--no-reference', '--json', 'plot.ipynb'], (text) =>
    text.includes('"verdict":"runs"'),
  );
const direct = (uvCache) =>
  inNewFolder(uvCache, ['sh', '-c', DIRECT], (_text, folder) =>
    readFileSync(`${folder}/ran.ipynb`, 'utf8').includes('image/png'),
  );

printRow(["uv's own cache", 'cmbuild', 'uv and Jupyter', 'Ratio'], true);
for (const [title, uvCache] of [['Empty'], ['Has the packages', `${scratch}/uv`]]) {
  if (uvCache) for (const tool of [revive, direct]) tool(uvCache);
  const rounds = Array.from({ length: runs }, () => [revive(uvCache), direct(uvCache)]);
  const [ours, theirs] = [0, 1].map((at) => summarise(rounds.map((round) => round[at])));
  printRow([title, show(ours), show(theirs), ratioOf(ours, theirs)]);
}
