import { defineRule } from '../../src/index.js';
import { usualVersion } from './interpreter.js';
import { LOCK_FILE, requirementLines, resolve, VERSION_SCHEMA } from './lock.js';

interface Settings {
  readonly python?: string;
  readonly lenient: boolean;
}

export const lockRule = defineRule<Settings>({
  description: "Locks requirements to today's versions, as an environment",
  revision: 1,
  settings: { python: VERSION_SCHEMA, lenient: { type: 'boolean', default: false } },
  inputs: { requirements: { description: 'Give it one or more requirements files.' } },
  out: [LOCK_FILE, 'left-out.json'],

  async run(step) {
    const texts = await Promise.all(step.files('requirements').map((file) => file.text()));
    const python = step.settings.python ?? (await usualVersion(step));
    const { lock, left_out } = await resolve(
      { python, lenient: step.settings.lenient, lines: requirementLines(texts.join('\n')) },
      step,
    );
    for (const [name, reason] of Object.entries(left_out)) step.log(`left out ${name}: ${reason}`);
    step.write(LOCK_FILE, lock);
    step.write('left-out.json', `${JSON.stringify(left_out, null, 2)}\n`);
  },
});
