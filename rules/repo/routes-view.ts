// The part of a repository's page that says what runs, whether its results hold, and what made it run.

import type { Block, Datum, Tone } from '../../src/index.js';
import { code, folded, plain, table } from '../lib/views.js';
import {
  questionFor,
  RESULT_WORDS,
  SHORT_NAMES,
  statedResults,
  summaryOf,
  verdictOf,
} from './scoring/route-words.js';
import { ROUTES, type Route, type WhatRuns } from './scoring/what-runs.js';

export const ROUTE_COLUMNS = ['Runs as documented', 'On old libraries', 'After the patch'];

const TONES = {
  yes: 'good',
  same: 'good',
  partly: 'warn',
  no: 'bad',
  differs: 'bad',
  not_tried: 'quiet',
  unknown: 'quiet',
} as const satisfies Record<string, Tone>;

export function routeBadge(route: Route): Datum {
  return { text: verdictOf(route), tone: TONES[route.verdict] };
}

/** `files` has the text of the patch and of the locks, by their paths. */
export function routeBlocks(runs: WhatRuns, files: Readonly<Record<string, string>> = {}): Block[] {
  const routes = ROUTES.map((name): Datum[] => {
    const route = runs[name];
    const failure = route.steps.length > 0 ? route.reason : null;
    return [
      questionFor(name, runs),
      routeBadge(route),
      { text: summaryOf(route), more: route.notes.join('\n') || undefined },
      failure,
    ];
  });
  const results = statedResults(runs).map(({ stated_in, verdict, detail, routes: names }): Datum[] => [
    stated_in,
    { text: RESULT_WORDS[verdict], tone: TONES[verdict] },
    names.map((name) => SHORT_NAMES[name]).join(', '),
    detail,
  ]);
  const fixes = Object.entries(files).map(([path, text]) =>
    folded(path, [
      path.endsWith('.patch') ? { kind: 'diff', lines: text.trimEnd().split('\n') } : code(text),
    ]),
  );
  const stacked = (columns: readonly string[], rows: readonly Datum[][]): Block[] => [
    { ...table(columns, rows), stacked: true },
  ];
  return [
    plain('Does it run?', stacked(['Run', 'Works', 'Steps', 'First failure'], routes)),
    ...(results.length > 0
      ? [
          plain(
            'Does it give the results that it states?',
            stacked(['Stated in', 'Result', 'Run', 'Detail'], results),
          ),
        ]
      : []),
    ...(fixes.length > 0 ? [plain('What made it run', fixes)] : []),
  ];
}
