// Repair from checkpoints beside the published loop, which reruns everything after each guess. The
// notebook's first cell takes 30 s, and five later cells each raise. The model is a script that is
// always right, so this measures the loops and no model.
//
//   node bench/checkpoints.js [SECONDS]

import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { calling, modelServer } from '../test/support/model-server.js';
import { notebook } from '../test/support/notebooks.js';
import { printTable, scratch } from './measure.js';
import { CLI } from './tools.js';

const seconds = Number(process.argv[2] ?? 30);
const first = `import time, numpy as np, pandas as pd
time.sleep(${seconds})
frame = pd.DataFrame(np.arange(3e6).reshape(-1, 3), columns=list('abc'))`;
const ERRORS = [
  ['values = frame.as_matrix()', 'values = frame.to_numpy()'],
  ['top = frame.ix[0]', 'top = frame.loc[0]'],
  ["ranked = frame.sort('a')", "ranked = frame.sort_values('a')"],
  ['whole = values.astype(np.int)', 'whole = values.astype(int)'],
  ['twice = frame.append(frame)', 'twice = pd.concat([frame, frame])'],
];
const LOOPS = [
  ['Published: cell level, rerunning everything', '--repair', 'cell', '--set', 'vars.checkpoints=false'],
  ['Cell level, from checkpoints', '--repair', 'cell'],
  ['The agent, with a probe before each edit', '--repair', 'agent'],
  ['The catalogue', '--repair', 'catalogue'],
];

const server = await modelServer({ after() {} }, ({ messages, tools }) => {
  const cell = Number(/raised in cell (\d+)/.exec(messages[1].content)[1]);
  if (!tools) return `\`\`\`python\n${ERRORS[cell - 2][1]}\n\`\`\``;
  const turn = (messages.length - 2) / 2;
  const [, code] = ERRORS[turn >> 1] ?? [];
  if (!code) return calling(['finish']);
  return calling(turn % 2 ? ['edit', { cell: 2 + (turn >> 1), code }] : ['describe', { name: 'frame' }]);
});

async function revive(name, ...flags) {
  const began = performance.now();
  const args = [CLI, 'revive', name, '--llm', 'scripted', '--json', ...flags];
  await promisify(execFile)(process.execPath, args, {
    cwd: scratch,
    env: { ...process.env, OPENAI_BASE_URL: server.url },
  });
  return (performance.now() - began) / 1000;
}

writeFileSync(`${scratch}/install.ipynb`, notebook(['import pandas']));
writeFileSync(`${scratch}/slow.ipynb`, notebook([first, ...ERRORS.map(([broken]) => broken)]));
await revive('install.ipynb');
const times = [];
for (const [, ...flags] of LOOPS) times.push(await revive('slow.ipynb', ...flags));
printTable([
  ['Loop', 'Time', 'Relative time'],
  ...LOOPS.map(([name], index) => [
    name,
    `${times[index].toFixed(1)} s`,
    (times[index] / times[0]).toFixed(2),
  ]),
]);
process.exit();
