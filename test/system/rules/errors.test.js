// The data set of saved errors, from a search of a mock GitHub and clones by git.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../rig.js';
import { commit, serveJson } from '../../support/json-and-git-servers.js';
import { failing, NEW, PIPELINE, rows } from '../../support/saved-errors.js';

test('a seeded sample reaches past the thousand that a search gives, and waits out a rate limit', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': PIPELINE,
    '../source/a/b.ipynb': failing(['E', '', NEW]),
    '../source/big.bin': '',
  });
  const head = commit(`${project.base}/source`);
  const all = Array.from({ length: 2500 }, (_repository, n) => ({
    full_name: `user/r${n}`,
    clone_url: `file://${project.base}/${n % 2 ? 'source' : 'gone'}`,
    created: new Date(Date.UTC(2012, 0, n)).toISOString().slice(0, 10),
  }));
  const github = await serveJson(t, ({ searchParams }, number) => {
    if (number === 0) return [403, { message: 'API rate limit exceeded' }, { 'x-ratelimit-reset': '1' }];
    const query = searchParams.get('q');
    assert.match(query, /stars:>=10 pushed:>=2020-01-01 fork:false archived:false/);
    const [, from, to] = /created:(.*)\.\.(.*)/.exec(query);
    const found = all.filter(
      ({ created }) => /"Python" license:mit/.test(query) && created >= from && created <= to,
    );
    const start = 100 * (searchParams.get('page') - 1);
    return start < 1000
      ? [200, { total_count: found.length, items: found.slice(start, start + 100) }]
      : [422, {}];
  });
  const sample = async (seed, target) => {
    const settings = [
      'vars.repositories=8',
      `vars.seed=${seed}`,
      'targets.repositories.with.requests_per_minute=60000',
    ];
    await project.build([target, ...settings.flatMap((each) => ['--set', each])], {
      env: { GITHUB_API_URL: github.url },
    });
    return rows(project, 'repositories/repositories.csv').map(({ id }) => Number(id.slice(6)));
  };
  const drawn = await sample(0, 'github_summary');
  assert.ok(new Set(drawn).size === 8 && Math.max(...drawn) > 1000, String(drawn));
  assert.deepEqual(
    rows(project, 'github_summary/notebooks.csv')
      .map((row) => row.unreadable || `${row.notebook} ${row.commit}`)
      .sort(),
    drawn.map((n) => (n % 2 ? `a/b.ipynb ${head}` : 'there is no such repository')).sort(),
  );
  assert.notDeepEqual(await sample(1, 'repositories'), drawn);
});
