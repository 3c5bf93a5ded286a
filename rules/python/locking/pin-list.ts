// pins.txt: a requirements file with comments that name its Python version and its date.

import { requirementLines } from './lock-file.js';
import { parseRequirement } from './requirement.js';
import { exactVersion } from './versions.js';

export const PINS_FILE = 'pins.txt';

export interface PinList {
  readonly python: string | undefined;
  readonly day: string | undefined;
  readonly lines: readonly string[];
}

export function readPinList(text: string): PinList {
  return {
    python: /^# python: *([23]\.\d+(?:\.\d+)?)\s*$/m.exec(text)?.[1],
    day: /^# date: *(\d{4}-\d\d-\d\d)\s*$/m.exec(text)?.[1],
    lines: requirementLines(text),
  };
}

export function pinListText({ python, day, lines }: PinList): string {
  return `${[python && `# python: ${python}`, day && `# date: ${day}`, ...lines].filter(Boolean).join('\n')}\n`;
}

/** The exact versions among some lines, by package. */
export function pinsIn(lines: readonly string[]): Map<string, string> {
  return new Map(
    lines.flatMap((line) => {
      const requirement = parseRequirement(line);
      const version = requirement && exactVersion(requirement.specifier);
      return requirement && version !== undefined ? [[requirement.name, version] as const] : [];
    }),
  );
}
