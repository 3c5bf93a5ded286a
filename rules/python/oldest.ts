// The rule python.oldest.

import { defineRule } from '../../src/index.js';
import { PINS_FILE, pinListText, pinsIn, readPinList } from './locking/pin-list.js';
import { parseRequirement } from './locking/requirement.js';
import { compareVersions } from './locking/versions.js';

export const oldest = defineRule({
  description: 'Merges lists of pins into one, in which the oldest version of each package wins',
  revision: 1,
  settings: {},
  inputs: {
    pins: { description: 'Each pins.txt, gathered from the target that uses notebook.pins.', logins: true },
  },
  out: [PINS_FILE],

  async run(step) {
    const lists = await Promise.all(step.files('pins').map(async (file) => readPinList(await file.text())));
    const versions = new Map<string, string[]>();
    for (const [name, version] of lists.flatMap(({ lines }) => [...pinsIn(lines)]))
      versions.set(name, [...(versions.get(name) ?? []), version].sort(compareVersions));
    const pinned = [...versions].map(([name, [first, ...rest]]) => {
      if (rest.some((other) => other !== first))
        step.log(`${name} ${first} wins over ${[...new Set(rest)].join(', ')}`);
      return `${name}==${first}`;
    });
    const unpinned = lists.flatMap(({ lines }) =>
      lines.filter((line) => !versions.has(parseRequirement(line)?.name ?? '')),
    );
    step.write(
      PINS_FILE,
      pinListText({
        python: lists.flatMap(({ python }) => python ?? []).sort(compareVersions)[0],
        day: lists.flatMap(({ day }) => day ?? []).sort()[0],
        lines: [...new Set([...pinned, ...unpinned])].sort(),
      }),
    );
  },
});
