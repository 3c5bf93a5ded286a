// The rule docker.combined.

import { defineRule } from '../../src/index.js';
import {
  corporaStep,
  fillDockerTemplate,
  IMAGE_SCHEMA,
  lockText,
  minorOf,
  quoteForDockerfile,
  shortDigest,
  TEMPLATE_FILES,
  VERSION_SCHEMA,
} from '../python/index.js';
import { collectFromMetadata, readListFile } from './dockerfile.js';

interface Settings {
  readonly base: string;
  readonly micromamba: string;
  readonly python?: string;
}

const INSTALL = 'RUN sh /opt/cmbuild/install.sh';

export const combined = defineRule<Settings>({
  description: 'Writes one Dockerfile that holds many environments, on a base of your choice',
  revision: 1,
  data: TEMPLATE_FILES,
  settings: {
    base: {
      description: 'The image to add the environments to.',
      ...IMAGE_SCHEMA,
      default: 'gcr.io/kaggle-images/python',
    },
    micromamba: {
      description: 'The image to take micromamba from, for Pythons that the base lacks.',
      ...IMAGE_SCHEMA,
      default: 'mambaorg/micromamba:2.3.2',
    },
    python: {
      ...VERSION_SCHEMA,
      description:
        'The version of Python for every list that is not a lock, in place of the one that it names or suits.',
    },
  },
  inputs: {
    pins: { description: 'Locks or lists of pins, gathered or in a folder.', logins: true },
    metadata: {
      description:
        "The notebooks' metadata.json, for their NLTK corpora and the packages that the base lacks.",
      optional: true,
    },
  },
  out: ['Dockerfile', 'install.sh', 'names.tsv', 'lists'],

  async run(step) {
    const { base, micromamba, python } = step.settings;
    const names: string[] = [];
    const written = new Map<string, string>();
    for (const file of step.files('pins')) {
      const list = await readListFile(file, python);
      const text = list.complete ? lockText(list) : `${list.lines.join('\n')}\n`;
      const id = shortDigest(`${list.python}\n${text}`);
      if (!written.has(id)) step.write(`lists/${minorOf(list.python)}/${id}`, text);
      written.set(id, minorOf(list.python));
      // A gathered list is named after its item, and any other after its file.
      const name = file.name.replace(/\/(requirements\.lock|pins\.txt)$|\.\w+$/, '');
      quoteForDockerfile(name);
      names.push(`${id}\t${name}\n`);
    }
    const [packages, corpora] = [
      await collectFromMetadata(step, 'packages'),
      await collectFromMetadata(step, 'nltk_corpora'),
    ];
    const environments = [...new Set(written.values())]
      .sort()
      .map(
        (version) =>
          `COPY lists/${version} /opt/cmbuild/lists/${version}\n${INSTALL} environments ${version}`,
      );
    step.write('names.tsv', names.join(''));
    step.write('install.sh', fillDockerTemplate('install.sh'));
    step.write(
      'Dockerfile',
      fillDockerTemplate('combined.Dockerfile', {
        base,
        micromamba,
        missing:
          packages.length > 0 ? `${INSTALL} missing ${packages.map(quoteForDockerfile).join(' ')}` : '',
        corpora: corporaStep('python3', corpora),
        environments: environments.join('\n'),
      }),
    );
  },
});
