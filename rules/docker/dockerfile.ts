// The rules docker.dockerfile and docker.dockerfiles, which write a Dockerfile for each list of packages.

import { defineRule, type InputFile, type RuleContext } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import { toCsv } from '../lib/tables.js';
import type { Metadata } from '../notebook/index.js';
import {
  dockerfileFor,
  IMAGE_SCHEMA,
  type PackageList,
  parsePackageList,
  shortDigest,
  TEMPLATE_FILES,
  VERSION_SCHEMA,
} from '../python/index.js';

interface Settings {
  readonly base?: string;
  readonly python?: string;
}

const SHARED_FIELDS = {
  revision: 1,
  data: TEMPLATE_FILES,
  settings: {
    base: {
      ...IMAGE_SCHEMA,
      description:
        "The image to start from, by default python:{python}, where {python} stands for the list's version.",
    },
    python: {
      ...VERSION_SCHEMA,
      description:
        'The version of Python for every list that is not a lock, in place of the one that it names or suits.',
    },
  },
};

export const dockerfile = defineRule<Settings>({
  ...SHARED_FIELDS,
  description: 'Writes the Dockerfile for a lock or a list of pins',
  inputs: {
    pins: { description: 'A requirements.lock, a pins.txt or a requirements file.', logins: true },
    metadata: { description: "The notebooks' metadata.json, for their NLTK corpora.", optional: true },
  },
  out: ['Dockerfile'],

  async run(step) {
    const list = await readListFile(step.file('pins', 'requirements.lock'), step.settings.python);
    const corpora = await collectFromMetadata(step, 'nltk_corpora');
    step.write('Dockerfile', dockerfileFor(list, { base: step.settings.base, corpora }));
  },
});

export const dockerfiles = defineRule<Settings>({
  ...SHARED_FIELDS,
  description: 'Writes Dockerfiles for many lists at once. Equal lists share one',
  inputs: { pins: { description: 'A folder or a glob of locks or lists of pins.', logins: true } },
  out: ['images', 'index.csv', 'summary.txt'],
  show: 'summary.txt',

  async run(step) {
    const rows: { list: string; image: string; python: string }[] = [];
    const written = new Set<string>();
    for (const file of step.files('pins')) {
      const list = await readListFile(file, step.settings.python);
      const text = dockerfileFor(list, { base: step.settings.base });
      const image = shortDigest(text);
      if (!written.has(image)) step.write(`images/${image}.Dockerfile`, text);
      written.add(image);
      rows.push({ list: file.name, image, python: list.python });
    }
    step.write('index.csv', toCsv(['list', 'image', 'python'], rows));
    step.write('summary.txt', `Lists: ${rows.length}. Dockerfiles: ${written.size}.\n`);
  },
});

export async function readListFile(file: InputFile, python: string | undefined): Promise<PackageList> {
  const text = await file.text();
  try {
    return parsePackageList(text, python);
  } catch (error) {
    throw new Error(`in ${file.name}, ${error instanceof Error ? error.message : error}`, { cause: error });
  }
}

/** One field of all the notebooks under the input `metadata`, without repeats. */
export async function collectFromMetadata(
  step: RuleContext<unknown>,
  field: 'packages' | 'nltk_corpora',
): Promise<string[]> {
  const all = new Set<string>();
  for (const file of step.files('metadata'))
    for (const each of (await readRecord<Metadata>([file], 'metadata.json', 'packages'))[field])
      all.add(each);
  return [...all].sort();
}
