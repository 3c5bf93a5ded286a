// Estimates when a notebook last ran, from its metadata, its syntax and its saved outputs.

import { isRecord } from '../../src/index.js';
import { declaresPython2, type Notebook } from '../notebook/index.js';

export interface NotebookAge {
  readonly python2: boolean;
  /** It was saved under Python 3. */
  readonly python3?: boolean;
  /** Whether it was last run before this day. */
  lastRanBefore(day: string): 'yes' | 'no' | 'maybe';
}

/** Few people start work on a Python that is more than this many years old. */
const YEARS_IN_USE = 2;
/** What only Python 2 prints. */
const PYTHON2_OUTPUT = /<type '\w|(^|[\s[({])u'[^'\n]*'|\b\d+L[,)]|python2\.\d/m;

/** `date` is one that the user gave, as YYYY-MM-DD. That of a reference run may be a later commit's. */
export function estimateAge(
  notebook: Notebook,
  date: string | undefined,
  python2Syntax: boolean,
  referenceDate?: string,
): NotebookAge {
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
        printed.some((text) => PYTHON2_OUTPUT.test(String(text)))));
  // The year of its Python's release. Since 3.8 there has been one each October.
  const year = python2 ? 2010 : major === undefined ? undefined : 2011 + Number(minor);
  return {
    python2,
    python3: major === '3',
    lastRanBefore: (day) => {
      // Python 2 stayed in use for a decade after Python 3 came out.
      if (day < '2010') return python2 ? 'yes' : 'no';
      if (date !== undefined) return date < day ? 'yes' : 'no';
      if (referenceDate !== undefined && referenceDate < day) return 'yes';
      if (year === undefined) return 'maybe';
      if (`${year}-10` >= day) return 'no';
      return referenceDate === undefined && `${Math.max(2017, year) + YEARS_IN_USE}-10` < day
        ? 'yes'
        : 'maybe';
    },
  };
}

/** Replaces a Python 2 kernel in the metadata, so that Jupyter opens the repaired notebook with Python 3. */
export function withPython3Kernel(metadata: Notebook['metadata']): Notebook['metadata'] {
  if (!declaresPython2(metadata)) return metadata;
  return {
    ...metadata,
    kernelspec: { display_name: 'Python 3', language: 'python', name: 'python3' },
    language_info: { name: 'python', version: '3', file_extension: '.py', mimetype: 'text/x-python' },
  };
}
