// What `cmbuild revive` prints about a file of tests.

import { plural } from '../../../src/index.js';
import type { TestResults } from './runner.js';

const LONGEST_ERROR = 200;

/** `edited` is as in "2 modules", or empty. */
export function testsHeadline({ passed, skipped, failed }: TestResults, edited: string): string {
  const isUnloaded = passed === 0 && failed.length > 0 && failed.every(({ name }) => !name.includes('::'));
  const counts = [
    `${plural(passed, 'test')} ${passed === 1 ? 'passes' : 'pass'}`,
    ...(failed.length > 0 ? [`${failed.length} ${failed.length === 1 ? 'fails' : 'fail'}`] : []),
    ...(skipped > 0 ? [`${skipped} skipped`] : []),
  ];
  return `${isUnloaded ? 'it cannot be imported' : counts.join(', ')}${edited && `, after edits to ${edited}`}`;
}

/** A line for each exception, with the tests that raise it. */
export function failureLines({ failed }: TestResults): string[] {
  const byError = new Map<string, string[]>();
  for (const { name, error, place } of failed) {
    const text = `${place && `${place}: `}${error.replace(/\s+/g, ' ').slice(0, LONGEST_ERROR)}`;
    byError.set(text, [...(byError.get(text) ?? []), ...name.split('::').slice(1).slice(-1)]);
  }
  return [...byError].map(([text, [first, ...others]]) =>
    first === undefined ? text : `${first}${others.length > 0 ? ` and ${others.length} more` : ''}: ${text}`,
  );
}
