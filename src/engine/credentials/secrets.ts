// Secrets: from the environment, or else from the project's .env file.

import { parseEnv } from 'node:util';
import type { Variables } from '../../runtime/variables.js';
import { readIfAny } from '../../store/disk/files.js';
import type { Project } from '../../store/project.js';
import { decodeProjectFile } from '../../text/decode.js';

/** Those of the named secrets that are set. `*` in a name stands for anything. */
export function readSecrets(project: Project, names: readonly string[]): Variables {
  if (names.length === 0) return {};
  const wanted = new RegExp(`^(?:${names.join('|').replaceAll('*', '\\w*')})$`);
  const all: [string, unknown][] = Object.entries({ ...readEnvFile(project), ...process.env });
  return Object.fromEntries(
    all.filter(([name]) => wanted.test(name)).map(([name, value]) => [name, String(value)]),
  );
}

export function readEnvFile({ root, isUntrusted }: Project): Variables {
  const file = isUntrusted ? undefined : readIfAny(`${root}/.env`);
  const saved = file ? parseEnv(`${decodeProjectFile(file, '.env').replace(/\r\n?/g, '\n')}\n`) : {};
  return Object.fromEntries(Object.entries(saved).map(([name, value]) => [name, String(value)]));
}
