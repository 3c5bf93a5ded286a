// When a notebook was written, as far as that can be told.

import { isRecord } from '../../src/index.js';
import { type Notebook, saysPython2 } from '../notebook/index.js';

export interface Era {
  readonly python2: boolean;
  /** Whether it was last run before this day. */
  precedes(day: string): 'yes' | 'no' | 'maybe';
}

/** Few people start work on a Python that is more than this many years old. */
const YEARS_IN_USE = 2;
/** What only Python 2 prints. */
const PRINTED_BY_2 = /<type '\w|(^|[\s[({])u'[^'\n]*'|\b\d+L[,)]|python2\.\d/m;

/** `date` is the user's word for it, as YYYY-MM-DD. */
export function eraOf(notebook: Notebook, date: string | undefined, python2Syntax: boolean): Era {
  const { language_info: language, kernelspec } = notebook.metadata;
  const [, major, minor] = /^(\d)\.(\d+)/.exec(isRecord(language) ? String(language.version) : '') ?? [];
  const printed = notebook.cells.flatMap(({ outputs = [] }) =>
    outputs.flatMap(({ text, data }) => [text ?? [], (isRecord(data) && data['text/plain']) || []].flat()),
  );
  const python2 =
    major === '2' ||
    (major === undefined &&
      (python2Syntax ||
        (isRecord(kernelspec) && kernelspec.name === 'python2') ||
        printed.some((text) => PRINTED_BY_2.test(String(text)))));
  // From 3.8 on, each came out in October.
  const year = python2 ? 2010 : major === undefined ? undefined : 2011 + Number(minor);
  return {
    python2,
    precedes: (day) => {
      // Python 2 stayed in use for a decade after Python 3 came out.
      if (day < '2010') return python2 ? 'yes' : 'no';
      if (date !== undefined) return date < day ? 'yes' : 'no';
      if (year === undefined) return 'maybe';
      if (`${year}-10` >= day) return 'no';
      return `${Math.max(2017, year) + YEARS_IN_USE}-10` < day ? 'yes' : 'maybe';
    },
  };
}

/** A repaired notebook has to open on the Python that it now runs on. */
export function forPython3(metadata: Notebook['metadata']): Notebook['metadata'] {
  if (!saysPython2(metadata)) return metadata;
  return {
    ...metadata,
    kernelspec: { display_name: 'Python 3', language: 'python', name: 'python3' },
    language_info: { name: 'python', version: '3', file_extension: '.py', mimetype: 'text/x-python' },
  };
}
