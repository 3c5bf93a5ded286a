// Requirements as a project writes them, with `-r other.txt` and `-e .` among them.

import { posix } from 'node:path';
import { type EnvironmentFiles, withoutLogins } from '../../../src/index.js';
import { remedyForLine } from '../locking/frozen-lists.js';
import { requirementLines } from '../locking/lock-file.js';
import { isProject, type LocalProject, readLocalProject, withoutLocal } from './local-project.js';

export interface Requirements {
  /** What an index or an address has to supply, as `requirementLines` gives it. */
  readonly lines: readonly string[];
  readonly locals: readonly LocalProject[];
}

/** A line, with the file that it is in. `number` is unknown for an entry of a list. */
export interface WrittenLine {
  readonly text: string;
  readonly file: string;
  readonly number?: number | undefined;
}

const INCLUDE = /^(?:-r|--requirement)[ =]*(?!\w+:\/\/)(\S.*)/;
const EDITABLE = /^(?:-e|--editable)[ =]*/;
const LOCAL = /^(?:[\w.-]+ *(\[[^\]]*\])? *@ *)?(?:file:(?:\/\/)?)?([^:@#[\]]+?)(\[[^\]]*\])?(?:#egg=\S*)?$/;

/** Without comments and empty lines. A line that is continued has the number of its first. */
export function linesOf(text: string, file: string): WrittenLine[] {
  let next = 1;
  return text
    .replace(/\r\n?/g, '\n')
    .split(/(?<!\\)\n/)
    .map((written) => {
      const number = next;
      next += written.split('\n').length;
      return {
        text: written
          .replaceAll('\\\n', ' ')
          .replace(/(^|\s)#.*/, '')
          .trim(),
        file,
        number,
      };
    })
    .filter((line) => line.text !== '');
}

export function placeOf({ file, number }: WrittenLine): string {
  return number === undefined ? file : `${file}:${number}`;
}

export async function readRequirements(
  written: readonly WrittenLine[],
  project: EnvironmentFiles,
): Promise<Requirements> {
  const included = new Set<string>();
  const lines: string[] = [];
  const locals = new Map<string, LocalProject>();

  const add = async (line: WrittenLine): Promise<void> => {
    const refuse = (problem: string): never => {
      throw new Error(withoutLogins(`${placeOf(line)}: ${problem}`));
    };
    const other = INCLUDE.exec(line.text)?.[1]?.replace(/^file:/, '');
    if (other !== undefined) {
      const path = from(posix.dirname(line.file), other);
      if (included.has(path)) return;
      included.add(path);
      for (const each of linesOf(project.text(path) ?? refuse(`there is no ${path}`), path)) await add(each);
      return;
    }
    const local = localFolder(line, project);
    if (local) {
      const found = locals.get(local.folder) ?? (await readLocalProject(local.folder, project));
      locals.set(local.folder, found);
      lines.push(found.name + local.extras);
      return;
    }
    const text = line.text.replace(
      /^(?:-e|--editable)[ =]*(git\+[^#\s]+)#egg=([\w.-]+)(?:&(\S+))?$/,
      (_all, url, name, rest) => (rest ? `${name} @ ${url}#${rest}` : `${name} @ ${url}`),
    );
    const remedy = /^\w[\w.-]*(=[^=]|\s+(\d|Version))/.test(text) ? remedyForLine(text) : undefined;
    if (remedy) refuse(`"${text}" is no requirement: ${remedy}`);
    if (/^(\.|\/|file:)/.test(text.replace(EDITABLE, '')) && !/\.(whl|zip|tar\.gz)$/.test(text))
      refuse(`"${text}" names no folder with a pyproject.toml or setup.py, so it cannot be locked`);
    try {
      lines.push(...requirementLines(text));
    } catch (error) {
      refuse(error instanceof Error ? error.message : String(error));
    }
  };
  for (const line of written) await add(line);
  const all = [...locals.values()];
  return {
    lines: requirementLines((all.length > 0 ? withoutLocal(lines, all) : lines).join('\n')),
    locals: all,
  };
}

export function from(folder: string, path: string): string {
  return posix.join(path.startsWith('/') ? '' : folder, path, '.');
}

/** pip starts a path from wherever it is run: usually beside the file, or else at the top of the project. */
function localFolder(
  { text, file }: WrittenLine,
  project: EnvironmentFiles,
): { folder: string; extras: string } | undefined {
  const bare = text.replace(EDITABLE, '').replace(/^(["'])(.*)\1$/, '$2');
  const [, before, path, after] = LOCAL.exec(bare) ?? [];
  if (path === undefined || !(EDITABLE.test(text) || /^\.|^[^\s;]*\//.test(path) || bare.includes('file:')))
    return undefined;
  const folder = [posix.dirname(file), '.']
    .map((base) => from(base, path))
    .find((each) => isProject(each, project));
  return folder === undefined ? undefined : { folder, extras: before ?? after ?? '' };
}
