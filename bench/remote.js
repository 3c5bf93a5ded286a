// Restoring from nginx on loopback, beside rclone's copy of the same outputs from the same server.
//
//   node bench/remote.js [ITEMS] [GIGABYTES]

import { cpSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { REMOTES } from '../test/system/remote/servers.js';
import { measure, printTable, scratch, show } from './measure.js';
import { CLI } from './tools.js';

const [items = 10_000, gigabytes = 2] = process.argv.slice(2);
const stops = [];
const { url, env, files } = await REMOTES.http({ after: (stop) => stops.push(stop) }, `${scratch}/server`);
Object.assign(process.env, env);
const source = [':http:', '--http-no-head', '--http-url', `${url.replace('//', '//ada:pass-word@')}/plain`];

function compare(name, steps, run) {
  const work = `${scratch}/work`;
  const clear = (...names) => {
    for (const each of names) rmSync(`${work}/${each}`, { recursive: true, force: true });
  };
  mkdirSync(work);
  const each = { n: Array.from({ length: steps }, (_item, index) => index) };
  writeFileSync(`${work}/pipeline.yaml`, JSON.stringify({ targets: { t: { each, out: ['o'], run } } }));
  const build = () => measure([process.execPath, CLI, '--json', '--remote', url], work);
  build();
  cpSync(`${work}/outputs/t`, `${files}/plain`, { recursive: true });
  writeFileSync(`${work}/list`, each.n.map((n) => `${n}/o\n`).join(''));
  const size = (folder) => readdirSync(folder).reduce((sum, n) => sum + statSync(`${folder}/${n}/o`).size, 0);
  const bytes = size(`${files}/plain`);

  clear('cache', 'outputs');
  const ours = build();
  if (!ours.text.includes(`"restored":${steps},`) || size(`${work}/outputs/t`) !== bytes)
    throw new Error('cmbuild did not restore them all');
  clear('cache', 'outputs');
  const flags = ['--files-from=list', '--no-traverse', '--transfers=16', '--config=/dev/null'];
  const theirs = measure(['rclone', 'copy', ...source, 'copy', ...flags], work);
  if (size(`${work}/copy`) !== bytes) throw new Error('rclone did not copy them all');
  for (const folder of [work, `${files}/plain`]) rmSync(folder, { recursive: true });
  return [name, show(ours), show(theirs), `${(ours.seconds / theirs.seconds).toFixed(1)} ×`];
}

try {
  printTable([
    ['Case', 'cmbuild', 'rclone', 'cmbuild / rclone'],
    compare(`${items} small results`, Number(items), 'echo ${{ each.n }} > o'),
    compare(
      `One of ${gigabytes} GB`,
      1,
      `{ echo \${{ each.n }}; head -c ${gigabytes * 1e9} /dev/zero; } > o`,
    ),
  ]);
} finally {
  for (const stop of stops) stop();
}
