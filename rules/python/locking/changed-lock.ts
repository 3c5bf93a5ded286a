// A lock with further requirements, in which as few other pins change as possible.

import type { Workspace } from '../../../src/index.js';
import { isOldPython } from '../environments/interpreter.js';
import { fullVersion } from '../history.js';
import { lockFor } from './lock.js';
import { lockText, parseLock } from './lock-file.js';
import { pinsIn } from './pin-list.js';
import { markerApplies, parseRequirement } from './requirement.js';

/** With `day`, what is added is of that day. Throws if the packages do not install together. */
export async function changeLock(
  text: string,
  added: readonly string[],
  day: string | undefined,
  workspace: Workspace,
): Promise<string> {
  const before = parseLock(text);
  const { python } = before;
  const unpinned = before.lines.map((line) => line.replace(/^([\w.-]+)==[^\s;]+/, '$1'));
  const isDated = day !== undefined || isOldPython(python);
  const { lock } = await lockFor(
    {
      python,
      day,
      // The resolver keeps the choices that it makes first.
      lines: [...new Set([...added, ...unpinned])],
      lenient: false,
      source: 'index',
      ...(isDated ? { near: pinsIn(before.lines) } : { keep: before.lines }),
    },
    workspace,
  );
  return lockText({ ...before, lines: parseLock(lock).lines });
}

/** The versions that a lock installs on Linux, by package. */
export function versionsIn(text: string): Map<string, string> {
  const { python, lines } = parseLock(text);
  const applies = (line: string): boolean => {
    const requirement = parseRequirement(line);
    return !!requirement && markerApplies(requirement, fullVersion(python));
  };
  return pinsIn(lines.filter(applies));
}
