// Restoring from nginx on loopback, beside rclone's copy of the same outputs from the same server. HTTP gives rclone
// no checksums, so `rclone checksum` checks its copy afterwards.
//
//   node bench/remote.js [ITEMS] [GIGABYTES] [RUNS]

import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { REMOTES } from '../test/system/remote/servers.js';
import { measure, printRow, ratioOf, scratch, show, summarise } from './measure.js';
import { CLI } from './tools.js';

const [items = 10_000, gigabytes = 2, runs = 5] = process.argv.slice(2).map(Number);
const stops = [];
const { url, env, files } = await REMOTES.http({ after: (stop) => stops.push(stop) }, `${scratch}/server`);
Object.assign(process.env, env);
const source = [':http:', '--http-no-head', '--http-url', `${url.replace('//', '//ada:pass-word@')}/plain`];

function compare(name, steps, run) {
  const work = `${scratch}/work`;
  const clear = (...names) => {
    for (const each of names) rmSync(`${work}/${each}`, { recursive: true, force: true });
    spawnSync('sync');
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

  const rclone = (...words) => measure(['rclone', ...words, '--config=/dev/null'], work);
  rclone('hashsum', 'sha256', 'outputs/t', '--output-file=sums');

  const rounds = Array.from({ length: runs }, () => {
    clear('cache', 'outputs', 'copy');
    const ours = build();
    if (!ours.text.includes(`"restored":${steps},`) || size(`${work}/outputs/t`) !== bytes)
      throw new Error('cmbuild did not restore them all');
    clear('cache', 'outputs');
    const copied = rclone('copy', ...source, 'copy', '--files-from=list', '--no-traverse', '--transfers=16');
    const checked = rclone('checksum', 'sha256', 'sums', 'copy');
    return [ours, copied, { ...copied, seconds: copied.seconds + checked.seconds }];
  });
  for (const folder of [work, `${files}/plain`]) rmSync(folder, { recursive: true });
  const [ours, ...theirs] = [0, 1, 2].map((at) => summarise(rounds.map((round) => round[at])));
  printRow([name, show(ours), ...theirs.flatMap((each) => [show(each), ratioOf(ours, each)])]);
}

try {
  printRow(['Case', 'cmbuild', 'rclone copy', 'Ratio', 'With its check', 'Ratio'], true);
  compare(`${items} small results`, items, 'echo ${{ each.n }} > o');
  compare(`One of ${gigabytes} GB`, 1, `{ echo \${{ each.n }}; head -c ${gigabytes * 1e9} /dev/zero; } > o`);
} finally {
  for (const stop of stops) stop();
}
