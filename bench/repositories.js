// Scores public repositories with no model, and counts those that get a plan and those that run.
// docs/benchmarks.md gives the method.
//
//   node bench/repositories.js CLONES WORK LIST.csv... [-- flags for cmbuild]
//
// Each LIST has the columns repo and commit. CLONES holds a clone of each repository, as OWNER/NAME. WORK gets the
// checkouts and the pipeline, so a second run goes on where the first stopped.

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { checkOut, readList } from './checkouts.js';
import { printTable } from './measure.js';
import { CLI } from './tools.js';

const words = process.argv.slice(2);
const split = words.includes('--') ? words.indexOf('--') : words.length;
const [clones, work, ...lists] = words.slice(0, split);
if (lists.length === 0) throw new Error('usage: node bench/repositories.js CLONES WORK LIST.csv...');

const rows = [...new Map(lists.flatMap(readList).map((row) => [row.repo, row])).values()];
const project = resolve(work, 'project');
mkdirSync(project, { recursive: true });
const papers = rows.map((row) => `${row.repo.replace('/', '-')},${cloneOf(row)}\n`);
writeFileSync(join(project, 'papers_list.csv'), `paper_id,path\n${papers.join('')}`);
const cmbuild = (...args) =>
  spawnSync(process.execPath, [CLI, ...args], { cwd: project, stdio: ['ignore', 2, 2] });
if (!existsSync(join(project, 'pipeline.yaml'))) cmbuild('init');
cmbuild('scores', '--keep-going', ...words.slice(split + 1));

const scores = JSON.parse(readFileSync(join(project, 'outputs/scores/repro_scores.json'))).papers;
const ROUTES = ['documented', 'dated', 'patched'];
const ran = (route) => route.steps.filter(({ failure }) => failure === null).length;
const cell = (route) =>
  !route || route.verdict === 'not_tried' ? '' : `${ran(route)}/${route.steps.length}`;
const routesOf = ({ runs }) => (runs ? ROUTES.map((name) => runs[name]) : []);
printTable([
  ['Repository', 'Documented', 'Dated', 'Patched', 'Left'],
  ...scores.map((score) => [
    score.paper_id,
    ...ROUTES.map((name) => cell(score.runs?.[name])),
    routesOf(score).some(({ verdict }) => verdict === 'yes')
      ? ''
      : (routesOf(score).findLast(({ steps }) => steps.length > 0)?.reason ?? score.reason ?? '').slice(
          0,
          200,
        ),
  ]),
]);
const count = (test) => `${scores.filter(test).length} of ${scores.length}`;
printTable([
  ['Repositories', 'Count'],
  ['Get a plan', count(({ outcome }) => !['could_not_plan', 'unavailable'].includes(outcome))],
  ['A step runs, by some route', count((score) => routesOf(score).some((route) => ran(route) > 0))],
  [
    'All steps run, by some route',
    count((score) => routesOf(score).some(({ verdict }) => verdict === 'yes')),
  ],
  ...ROUTES.map((name) => [`A step runs: ${name}`, count(({ runs }) => runs && ran(runs[name]) > 0)]),
  ['Have a checklist item contradicted', count(({ findings }) => findings.some((each) => each.contradicted))],
]);

/** A clone with one commit, which has the files and the date of the listed one. The user's clone may lack some files. */
function cloneOf(row) {
  const folder = resolve(work, 'repositories', `${row.repo.split('/')[1]}-${row.commit.slice(0, 7)}`);
  if (existsSync(join(folder, '.git/refs/heads/scored'))) return folder;
  checkOut(row, clones, resolve(work, 'repositories'));
  const git = (args, env) =>
    execFileSync('git', ['-C', folder, ...args], { env: { ...process.env, ...env }, stdio: 'pipe' });
  const date = git(['log', '-1', '--format=%cI']).toString().trim();
  rmSync(join(folder, '.git'), { recursive: true });
  git(['init', '--quiet', '--initial-branch=scored']);
  git(['-c', 'core.compression=0', 'add', '--all', '--force']);
  git(
    [
      '-c',
      'user.name=bench',
      '-c',
      'user.email=bench@example.invalid',
      'commit',
      '--quiet',
      '--message=Files',
    ],
    {
      GIT_AUTHOR_DATE: date,
      GIT_COMMITTER_DATE: date,
    },
  );
  return folder;
}
