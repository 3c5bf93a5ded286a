// The rule docker.image.

import { defineRule } from '../../src/index.js';

export const image = defineRule<{ readonly platform: string }>({
  description: 'Builds an image from a Dockerfile, as an environment',
  revision: 1,
  settings: {
    platform: {
      description: 'The platform to build for.',
      type: 'string',
      title: 'a platform, such as linux/arm64',
      pattern: '^\\w+/\\w+(/\\w+)?$',
      default: 'linux/amd64',
    },
  },
  inputs: { context: { description: 'A Dockerfile, or a folder or a target that has one.', logins: true } },
  out: ['image.lock'],

  async run(step) {
    const files = step.files('context');
    const named = files.filter(({ name }) => name === 'Dockerfile');
    const [dockerfile, other] =
      named.length > 0 ? named : files.filter(({ name }) => /dockerfile/i.test(name));
    if (!dockerfile || other) throw new Error('the input "context" has to hold one Dockerfile');
    const context = files.map((file) => [file === dockerfile ? 'Dockerfile' : file.name, file]);
    await step.buildImage(Object.fromEntries(context), step.settings.platform);
  },
});
