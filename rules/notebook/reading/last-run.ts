// When a notebook last ran, and on which Python, as far as its own file says.

import type { Value } from '../../../src/index.js';
import { isRecord } from '../../../src/index.js';
import { releaseDay } from '../../python/index.js';
import { codeOf, type Notebook } from './document.js';

/** `python_version` is a guess: half a year after the release of the Python that it was saved with. */
export type DateSource = 'given' | 'notebook' | 'git' | 'requirements' | 'python_version';

export const DATE_SOURCES: Readonly<Record<DateSource, string>> = {
  given: 'as given',
  notebook: 'when the notebook says that it ran',
  git: 'its last commit',
  requirements: 'the newest release that the project pins',
  python_version: 'a guess from its Python version, which --date corrects',
};

const ONLY_IN_3 =
  /\bprint\(.{0,500}\b(end|sep|file) *=|^[ \t]*nonlocal |\byield from |\burllib\.(request|parse)\b|\) *-> *\w|\bf['"].{0,500}\{/m;
const LAG_MS = 183 * 24 * 3600 * 1000;

/** Papermill, JupyterLab, the ExecuteTime extension and Colab each record when cells ran. */
export function lastRunDay({ metadata, cells }: Notebook): string | undefined {
  const field = (value: Value | undefined, name: string): Value | undefined =>
    isRecord(value) ? value[name] : undefined;
  const times = [metadata, ...cells.map((cell) => cell.metadata)].flatMap((own) => {
    const colab = field(own.executionInfo, 'timestamp');
    return [
      field(own.papermill, 'start_time'),
      field(own.ExecuteTime, 'start_time'),
      field(own.execution, 'iopub.execute_input'),
      typeof colab === 'number' && new Date(colab).toJSON(),
    ];
  });
  const days = times.flatMap(
    (time) => /^20\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])/.exec(String(time))?.[0] ?? [],
  );
  return days
    .filter((day) => new Date(day).toJSON().startsWith(day))
    .sort()
    .at(-1);
}

/** The Python version in its metadata, or just `3` if only its kernel's name or its code shows that. */
export function savedPython(notebook: Notebook): string | undefined {
  const { language_info: language, kernelspec } = notebook.metadata;
  const code = codeOf(notebook).join('\n');
  const is3 =
    (isRecord(kernelspec) && kernelspec.name === 'python3') ||
    (ONLY_IN_3.test(code) && !code.includes('__future__'));
  return (
    /^[23]\.\d+(\.\d+)?/.exec(isRecord(language) ? String(language.version) : '')?.[0] ??
    (is3 ? '3' : undefined)
  );
}

export function declaresPython2({ language_info: language, kernelspec }: Notebook['metadata']): boolean {
  return (
    (isRecord(language) && /^2\./.test(String(language.version))) ||
    (isRecord(kernelspec) && kernelspec.name === 'python2')
  );
}

export function guessDay(python: string | null): string | undefined {
  const day = python === null ? undefined : releaseDay(python);
  return day && new Date(Date.parse(day) + LAG_MS).toISOString().slice(0, 10);
}

/** The best date that is known, where `given` is the user's and `committed` that of the last commit. */
export function bestDate(
  known: {
    readonly date: string | null;
    readonly date_source: DateSource | null;
    readonly python_version: string | null;
  },
  given: string | undefined,
  committed: string | undefined,
): [day: string, source: DateSource] | undefined {
  if (given) return [given, 'given'];
  if (known.date) return [known.date, known.date_source ?? 'given'];
  if (committed) return [committed, 'git'];
  const guess = guessDay(known.python_version);
  return guess ? [guess, 'python_version'] : undefined;
}

/** Whether the notebook itself gives a date, or a Python version to guess one from. */
export function suggestsDate(notebook: Notebook): boolean {
  return (lastRunDay(notebook) ?? guessDay(savedPython(notebook) ?? null)) !== undefined;
}
