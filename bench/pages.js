// Times the pages of a large study in Chromium, and the same rows as one plain HTML table.
//
//   node bench/pages.js [NOTEBOOKS]

import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium } from 'playwright-core';
import { measure, printTable, scratch, show, summarise } from './measure.js';
import { CLI, writeFiles } from './tools.js';

const count = Number(process.argv[2] ?? 13_011);
const RUNS = 5;
const entries = Array.from({ length: count }, (_each, index) => [
  `competition-${index % 22}_user-${index % 997}_a-notebook-of-some-name-${index}_v1_C1.ipynb`,
  {
    creation: `06/01/${2016 + (index % 9)}`,
    reported_score: 0.2 + (index % 70) / 100,
    measured_score: index % 2 ? 0.2 + ((index * 7) % 73) / 100 : null,
    first_error: index % 2 ? null : `AttributeError: 'DataFrame' object has no attribute 'name${index}'`,
  },
]);
const cells = ([name, entry]) => [name, ...Object.values(entry)].map((value) => `<td>${value}`).join('');
writeFiles(scratch, {
  'figures.json': JSON.stringify(Object.fromEntries(entries)),
  'plain.html': `<!doctype html><table>${entries.map((entry) => `<tr>${cells(entry)}`).join('')}</table>`,
  'items.csv': ['id', ...entries.keys()].join('\n'),
  'pipeline.yaml': `targets:
  scores: { rule: kaggle.scores, in: { figures: figures.json } }
  each: { each: { n: { rows: items.csv } }, out: [o], run: "echo \${{ each.n }} > o" }
  report: { rule: web.report, gather: { scores: ":scores", each: ":each" }, with: { megabytes: 0 } }
`,
});
measure([process.execPath, CLI, 'scores', 'each'], scratch);
const rows = [['Case', 'Time']];
rows.push([
  `Writing a report of ${count + 1} steps`,
  show(measure([process.execPath, CLI, 'report'], scratch)),
]);

const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], { cwd: scratch });
const { url } = JSON.parse(await once(server.stdout, 'data'));
const browser = await chromium.launch({
  executablePath: execSync('command -v chromium', { encoding: 'utf8' }).trim(),
});
const page = await browser.newPage();

/** Until the frame after `action` is painted. */
async function time(title, action, runs = RUNS) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const began = performance.now();
    await action(run);
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    times.push({ seconds: (performance.now() - began) / 1000, megabytes: 0 });
  }
  rows.push([title, show(summarise(times))]);
}
const visit = (address, selector) => async () => {
  await page.goto('about:blank');
  await page.goto(address);
  await page.waitForFunction((wanted) => document.querySelector(wanted), selector);
};
const click = (selector) => page.evaluate((wanted) => document.querySelector(wanted).click(), selector);

await time("The server's first page, with its planning", visit(url, '.node'), 1);
await time('Opening the list of steps', visit(`${url}#/target/each`, 'td'));
await time('Opening the study, with its charts', visit(`${url}#/step/scores`, 'canvas'));
await time('Sorting it by name', () => click('th button'));
await time('Filtering it', (run) => page.getByLabel('Filter the rows').fill(`user-${run + 1}`));
await time(
  'Opening the study in the report',
  visit(`file://${scratch}/outputs/report/index.html#/step/scores`, 'canvas'),
);
await time('Opening its rows as one plain HTML table', visit(`file://${scratch}/plain.html`, 'td'));
await browser.close();
server.kill();
printTable(rows);
