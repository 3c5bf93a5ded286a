// Compares the `published` pin policy with the Kaggle study's own pins, and times turning its lists into Dockerfiles.
//
//   node bench/pins.js agreement NOTEBOOKS study.json
//   node bench/pins.js dockerfiles LISTS

import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { measure, printTable, scratch } from './measure.js';
import { CLI } from './tools.js';

const PACKAGES = ['numpy', 'pandas', 'scikit-learn', 'matplotlib'];
const read = (path) => readFileSync(resolve(scratch, path), 'utf8');

function build(targets) {
  writeFileSync(join(scratch, 'pipeline.yaml'), JSON.stringify({ targets }));
  const { text, seconds } = measure([process.execPath, CLI, '--json'], scratch);
  return { ...JSON.parse(text.slice(0, text.indexOf('\n'))).counts, seconds: seconds.toFixed(1) };
}

function agreement(notebooks, info) {
  build({
    catalog: { rule: 'kaggle.catalog', in: { notebooks: `${notebooks}/*.ipynb`, info } },
    metadata: {
      rule: 'notebook.metadata',
      each: { notebook: { rows: ':catalog/notebooks.jsonl', id: 'id' } },
      in: { notebook: `${notebooks}/\${{ each.notebook.file }}` },
      with: { date: '${{ each.notebook.date }}' },
    },
    // All four for every notebook, so that only the choice of version is compared.
    pins: {
      rule: 'notebook.pins',
      in: { metadata: ':metadata' },
      with: { policy: 'published', base: PACKAGES },
    },
  });
  const versions = (lines) => new Map(lines.map((line) => line.toLowerCase().split('==')));
  const pairs = Object.entries(JSON.parse(read(info))).flatMap(([name, { pins }]) => {
    const ours = JSON.parse(read(`outputs/pins/${name.replace(/\.ipynb$/, '')}/pins.json`));
    return [...versions(pins)]
      .filter(([each]) => PACKAGES.includes(each))
      .map(([each, theirs]) => [each, ours.date, theirs, versions(ours.pins).get(each)]);
  });
  const others = pairs.filter(([, , theirs, ours]) => theirs !== ours);
  printTable([['Package', 'Date', 'The study', 'cmbuild'], ...others]);
  console.log(`\nThe same: ${pairs.length - others.length} of ${pairs.length}`);
}

function dockerfiles(lists) {
  const targets = { dockerfiles: { rule: 'docker.dockerfiles', in: { pins: `${lists}/*.txt` } } };
  for (const name of ['First build', 'Second build']) {
    const { ran, seconds } = build(targets);
    console.log(`${name}: ${ran} ran, in ${seconds} s`);
  }
  console.log(read('outputs/dockerfiles/summary.txt').trim());
}

const [name, ...paths] = process.argv.slice(2);
const run = { agreement, dockerfiles }[name];
if (run?.length !== paths.length) throw new Error('see the top of bench/pins.js for its usage');
run(...paths.map((path) => resolve(path)));
