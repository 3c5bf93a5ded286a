// A repository is run as documented, on the libraries of its date, and after revive's patch.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { needs, needsSandbox, Project } from '../../rig.js';
import { commit } from '../../support/json-and-git-servers.js';

const OLD_PYTHONS = { skip: needsSandbox().skip || needs('micromamba', '--version').skip };

async function score(project, name, date) {
  commit(`${project.base}/${name}`, `${date}T12:00:00Z`);
  await project.run(['init', 'repo', `../${name}`]);
  const { code, stdout, stderr } = await project.run([]);
  assert.equal(code, 0, stderr);
  const [scored] = project.json('outputs/scores/repro_scores.json').papers;
  const verdicts = ['documented', 'dated', 'patched'].map((route) => scored.runs[route].verdict);
  return { ...scored, verdicts, report: stdout };
}

const apply = (project, name, patch) =>
  execFileSync('git', ['apply', project.path(`outputs/scores/${patch}`)], { cwd: `${project.base}/${name}` });
const resultsOf = ({ steps }) =>
  steps.flatMap(({ results }) => results.map((each) => `${each.stated_in}: ${each.verdict}`));

test(
  'a notebook and a doctest whose requirements do not install are repaired, and the checklist is flagged',
  OLD_PYTHONS,
  async (t) => {
    const cell = {
      cell_type: 'code',
      execution_count: 1,
      metadata: {},
      source: 'import six\nfrom collections import Mapping\nprint(isinstance({}, Mapping))',
      outputs: [{ output_type: 'stream', name: 'stdout', text: 'True\n' }],
    };
    const project = new Project(t, {
      '../study/README.md': '## Usage\n\n    >>> from fractions import gcd\n    >>> gcd(12, 18)\n    7\n',
      '../study/requirements.txt': 'six==0.0.404\n',
      '../study/notebooks/a b.ipynb': JSON.stringify(
        { nbformat: 4, nbformat_minor: 2, metadata: {}, cells: [cell] },
        null,
        1,
      ),
    });
    const { verdicts, runs, findings, report } = await score(project, 'study', '2019-06-01');
    assert.deepEqual(verdicts, ['no', 'yes', 'yes'], report);
    assert.deepEqual(resultsOf(runs.patched), [
      'README.md, example 1: differs',
      'the saved outputs of notebooks/a b.ipynb: same',
    ]);
    assert.deepEqual(
      findings.flatMap(({ item, contradicted }) => (contradicted ? item : [])),
      ['has_requirements', 'example_usage'],
    );
    assert.match(report, /BUT they do not install: No matching distribution found for six==0.0.404/);
    assert.match(
      report,
      /1\. For today's libraries, copy fixes\/study\/changes.patch .* git apply changes.patch/,
    );
    assert.match(project.read(`outputs/scores/${runs.files.old_lock}`), /^six==1.12.0$/m);
    assert.match(project.read(`outputs/scores/${runs.files.lock}`), /^six==/m);
    apply(project, 'study', runs.files.patch);
    assert.match(project.read('../study/README.md'), /^ {4}>>> from math import gcd$/m);
    assert.match(project.read('../study/notebooks/a b.ipynb'), /from collections.abc import Mapping/);
  },
);

test(
  "a folder's command runs on Python 2.7 as documented, and its script and module are converted",
  OLD_PYTHONS,
  async (t) => {
    const project = new Project(t, {
      '../old/README.md': 'It needs Python 2.7.',
      '../old/demo/README.md': '```\n$ python src/fit.py --rows 4\nmean: 1.5\n```\n',
      '../old/demo/src/fit.py':
        'import sys, mean\nrows = int(sys.argv[2])\nprint "mean:", mean.of(rows)\nopen("n.csv", "w").write("n\\n%d\\n" % rows)\n',
      '../old/demo/src/mean.py': 'def of(rows):\n    return sum(xrange(rows)) / float(rows)\n',
      '../old/demo/n.csv': 'n\n5\n',
    });
    const { verdicts, runs, report } = await score(project, 'old', '2016-06-01');
    assert.deepEqual([...verdicts, runs.documented.python], ['yes', 'not_tried', 'yes', '2.7'], report);
    for (const route of [runs.documented, runs.patched])
      assert.deepEqual(resultsOf(route), ['demo/README.md, line 2: same', 'demo/n.csv: differs']);
    apply(project, 'old', runs.files.patch);
    const changed = execFileSync('git', ['status', '--short'], {
      cwd: `${project.base}/old`,
      encoding: 'utf8',
    });
    assert.equal(changed, ' M demo/src/fit.py\n M demo/src/mean.py\n');
  },
);

test(
  'environment.yml is installed from conda-forge, with the tool that runs the tests',
  OLD_PYTHONS,
  async (t) => {
    const project = new Project(t, {
      '../conda/environment.yml': 'channels:\n  - defaults\ndependencies:\n  - python\n  - pip\n  - six\n',
      '../conda/test_a.py':
        'import os, sys, six\ndef test_a():\n    assert os.path.isdir(sys.prefix + "/conda-meta")\n',
    });
    const { verdicts, report } = await score(project, 'conda', '2024-01-01');
    assert.deepEqual(verdicts, ['yes', 'not_tried', 'not_tried'], report);
  },
);
