// A notebook step beside papermill, in one environment, in alternating runs.
// Usage: node bench/notebook-step.js [ROUNDS], with a Python on PATH that has papermill and ipykernel.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { measure, printTable, scratch, summarise } from './measure.js';

const CLI = join(import.meta.dirname, '../dist/src/cli/start.cjs');
const rounds = Number(process.argv[2] ?? 5);

const code = (source, tags = []) => ({
  cell_type: 'code',
  source,
  metadata: { tags },
  outputs: [],
  execution_count: null,
});
const CASES = {
  '1 cell': ['print(seed)'],
  '30 cells': Array.from({ length: 30 }, (_, at) => `print(seed + ${at})`),
  '5 cells that show 0.5 MB each': Array(5).fill(
    'import os, base64\ndisplay({"image/png": base64.b64encode(os.urandom(375_000)).decode()}, raw=True)',
  ),
};

function writeNotebook(folder, sources, prose) {
  const cells = [
    { cell_type: 'markdown', source: prose, metadata: {} },
    code('seed = 0', ['parameters']),
    ...sources.map((each) => code(each)),
  ];
  const kernelspec = { name: 'python3', display_name: 'Python 3', language: 'python' };
  writeFileSync(
    `${folder}/a.ipynb`,
    JSON.stringify({ cells, metadata: { kernelspec }, nbformat: 4, nbformat_minor: 4 }),
  );
}

/** Bash's `time` counts the processes that were waited for. */
function timed(argv, folder) {
  const file = join(scratch, 'time');
  const script = 'TIMEFORMAT="%U %S"; { time "$@" 2>&3; } 3>&2 2>"$0"';
  const { seconds, text } = measure(['bash', '-c', script, file, ...argv], folder);
  const [user, system] = readFileSync(file, 'utf8').split(' ').map(Number);
  return { seconds, cpu: user + system, text };
}

const rows = Object.entries(CASES).map(([name, sources], index) => {
  const folder = join(scratch, String(index));
  mkdirSync(folder);
  writeFileSync(`${folder}/pipeline.yaml`, 'targets: { t: { notebook: a.ipynb, params: { seed: 1 } } }\n');
  const runs = [[], [], []];
  for (let round = 0; round <= rounds; round++) {
    for (const own of ['cache', 'outputs']) rmSync(`${folder}/${own}`, { recursive: true, force: true });
    writeNotebook(folder, sources, 'First');
    const theirs = timed(
      ['papermill', '--no-progress-bar', '-p', 'seed', '1', 'a.ipynb', 'out.ipynb'],
      folder,
    );
    const ours = timed([process.execPath, CLI], folder);
    writeNotebook(folder, sources, 'Second');
    const edit = timed([process.execPath, CLI], folder);
    if (!ours.text.includes('1 ran') || !edit.text.includes('1 restored'))
      throw new Error(ours.text + edit.text);
    // The first round fills the caches of the disk and of Python.
    if (round > 0) for (const [at, run] of [theirs, ours, edit].entries()) runs[at].push(run);
  }
  const median = (values) => summarise(values.map((seconds) => ({ seconds }))).seconds.toFixed(2);
  return [
    name,
    ...runs.map(
      (all) => `${median(all.map((run) => run.seconds))} s (${median(all.map((run) => run.cpu))} s)`,
    ),
  ];
});
printTable([['Notebook', 'papermill', 'cmbuild', 'cmbuild, after an edit to the prose'], ...rows]);
