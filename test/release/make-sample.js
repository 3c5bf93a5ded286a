// Writes sample.json: a small project, with the store, lock and archive that a released cmbuild made of it.
// The committed sample is from the release at commit faeec00. Do not remake it with later code: it stands for users' old results.
//
//   node test/release/make-sample.js PROGRAM (the `bin` of a release)

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Project, yaml } from '../rig.js';

const SOURCES = {
  'pipeline.yaml': yaml(`vars: { scale: 0.10 }
targets:
  draw:
    each: { table: data/*.csv }
    in: { table: "@{each.table}" }
    env: { SCALE: "@{vars.scale}" }
    out: [o]
    run: echo "$(< @{in.table}) $SCALE $RANDOM$RANDOM" > o
  fit:
    environment: { python: "3.11", requirements: requirements.txt }
    in: { script: fit.py, drawn: ":draw/o" }
    out: [o]
    run: python fit.py @{in.drawn} > o
  all:
    gather: { fits: ":fit/o" }
    out: [o]
    run: for fit in @{in.fits}; do echo "$(< $fit)"; done > o
`),
  'data/a.csv': 'a\n',
  'data/b.csv': 'b\n',
  'fit.py': 'import sys, six\nprint(six.__version__, open(sys.argv[1]).read().strip())\n',
  'requirements.txt': 'six==1.16.0\n',
};
/** The rest of cache/ is remade when it is missing, and some of it holds absolute paths. */
const KEPT = /^(store\.json|blobs\/|results\/|answers\/|index\/targets\/)/;

const project = new Project(undefined, SOURCES);
const released = (...args) =>
  execFileSync(process.execPath, [resolve(process.argv[2]), ...args], { cwd: project.dir, stdio: 'inherit' });
const under = (folder, pattern = /./) =>
  Object.fromEntries(
    project
      .files(folder)
      .filter((name) => pattern.test(name))
      .map((name) => [`${folder}/${name}`, project.read(`${folder}/${name}`)]),
  );

try {
  released();
  released('lock');
  released('cache', 'export', 'archive.tar.gz');
  const sample = {
    sources: SOURCES,
    store: under('cache', KEPT),
    outputs: under('outputs'),
    lock: project.read('cmbuild.lock'),
    archive: readFileSync(project.path('archive.tar.gz'), 'base64'),
  };
  writeFileSync(new URL('sample.json', import.meta.url), `${JSON.stringify(sample, null, 2)}\n`);
} finally {
  project.dispose();
}
