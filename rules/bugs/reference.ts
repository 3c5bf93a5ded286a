// The rule `bugs.reference`: summarises the results of `bugs.rerun` over all posts.

import { defineRule } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import { formatShare, toCsv } from '../lib/tables.js';
import { skippedPostsNote } from './reading/post-inputs.js';
import { CAUSES, type Rerun } from './rerun.js';

export const reference = defineRule({
  description: 'Says how many reference pairs run, and give their recorded output',
  revision: 1,
  settings: {},
  inputs: {
    reruns: { description: 'Gather the target that uses bugs.rerun.' },
    skipped: {
      description: 'Give it skipped.csv from bugs.posts, to have those posts mentioned.',
      optional: true,
    },
  },
  out: ['reference.csv', 'reference.txt'],
  show: 'reference.txt',

  async run(step) {
    const rows: Rerun[] = [];
    const failed = {
      url: null,
      licence: null,
      ran: false,
      same_output: null,
      cause: 'step_failed',
      detail: '',
    } as const;
    for (const { item, status, files } of step.gathered('reruns'))
      rows.push(
        status === 'ok' ? await readRecord<Rerun>(files, 'rerun.json', 'ran') : { id: item, ...failed },
      );
    step.write(
      'reference.csv',
      toCsv(['id', 'ran', 'same_output', 'cause', 'detail', 'url', 'licence'], rows),
    );
    const countWith = (cause: Rerun['cause']): number => rows.filter((row) => row.cause === cause).length;
    const installed = rows.filter(
      ({ cause }) => cause === null || CAUSES.indexOf(cause) > CAUSES.indexOf('not_installed'),
    );
    const recorded = installed.filter(({ same_output }) => same_output !== null);
    const lines = [
      `Of the pairs whose packages install, both programs run in ${formatShare(installed.filter(({ ran }) => ran).length, installed.length)}`,
      `Of those with output on record, it is the same in ${formatShare(recorded.filter(({ same_output }) => same_output).length, recorded.length)}`,
      ...CAUSES.flatMap((cause) => (countWith(cause) > 0 ? `  ${cause}: ${countWith(cause)}` : [])),
    ];
    step.write('reference.txt', [`${lines.join('\n')}\n`, ...(await skippedPostsNote(step))].join(''));
  },
});
