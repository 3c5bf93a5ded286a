// The rule notebook.requirements.

import { defineRule } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import { canonicalName, requirementLines } from '../python/index.js';
import type { Metadata } from './records.js';

interface Settings {
  readonly base: readonly string[];
}

/** ipykernel depends on these, so listing them would only make equal environments look different. */
const KERNEL_DEPENDENCIES = [
  'ipython',
  'jupyter-client',
  'matplotlib-inline',
  'packaging',
  'psutil',
  'pyzmq',
  'tornado',
  'traitlets',
];

export const requirements = defineRule<Settings>({
  description: 'Lists the packages that a notebook needs, with a kernel',
  revision: 1,
  settings: {
    base: {
      description: 'Requirements that every notebook gets, whatever it imports.',
      type: 'array',
      items: { type: 'string' },
      default: [],
    },
  },
  inputs: {
    metadata: { description: 'Name the target that uses notebook.metadata.' },
    base: {
      description: 'Give it files of requirements that every notebook gets.',
      optional: true,
      logins: true,
    },
  },
  out: ['requirements.txt'],

  async run(step) {
    const { packages, search } = await readRecord<Metadata>(
      step.files('metadata'),
      'metadata.json',
      'packages',
    );
    const files = await Promise.all(step.files('base').map((file) => file.text()));
    const base = requirementLines([...step.settings.base, ...files].join('\n'));
    const given = [
      ...KERNEL_DEPENDENCIES,
      ...base.map((line) => canonicalName(/^[\w.-]*/.exec(line)?.[0] ?? '')),
    ];
    // The repair adds these if they are really needed, and reports what they hold back.
    const outdated = search?.found.flatMap(({ name, up_to_date }) => (up_to_date ? [] : name)) ?? [];
    const own = ['ipykernel', ...packages].filter(
      (name) => !given.includes(name) && !outdated.includes(name),
    );
    step.write('requirements.txt', `${requirementLines([...base, ...own].join('\n')).join('\n')}\n`);
  },
});
