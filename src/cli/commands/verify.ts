// `cmbuild verify`: compares the results with cmbuild.lock, and writes the reports.

import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Artifact, type Verification, verify } from '../../operations/verify.js';
import { printable } from '../../text/decode.js';
import { plural } from '../../text/units.js';
import { type Arguments, printJson } from '../arguments.js';
import { asJunit, asMarkdown, asText, NOTHING_RECOMPUTED, staleLines } from '../terminal/verify-report.js';
import { buildWithProgress } from './build.js';

export async function run(args: Arguments): Promise<number> {
  const { flags } = args;
  let artifacts: readonly Artifact[] = [];
  let stale: Verification['stale'] = [];
  const report = await buildWithProgress({ ...args, flags: { ...flags, json: true } }, async (options) => {
    const found = await verify(options, flags.rerun ?? []);
    ({ artifacts, stale } = found);
    return found.build;
  });
  if (report.interrupted) return 130;

  const count = (how: Artifact['how']): number =>
    artifacts.filter((each) => each.how === how && each.verdict !== 'ignored').length;
  const differing = artifacts.filter(({ verdict }) => verdict === 'differs').length;
  const noneRecomputed = count('recomputed') === 0;
  const ok = differing === 0 && report.ok && (!noneRecomputed || !!flags['allow-restored']);
  const others = {
    'copied into the project': count('copy'),
    'not built': count('not built'),
    ignored: artifacts.filter(({ verdict }) => verdict === 'ignored').length,
  };
  const rest = Object.entries(others).flatMap(([words, number]) =>
    number > 0 ? `, ${number} ${words}` : [],
  );
  const totals = `${plural(artifacts.length, 'artifact')}: ${count('recomputed')} recomputed, ${count('restored')} only restored${rest.join('')}; ${differing} not as locked.`;
  const remark = noneRecomputed ? (ok || differing > 0 ? 'Nothing was recomputed.' : NOTHING_RECOMPUTED) : '';
  const summary = [
    `${ok ? 'Verified' : 'Not verified'}. ${totals}`,
    remark,
    ...staleLines(stale, artifacts),
  ].filter(Boolean);

  const save = (write: (path: string, text: string) => void, file: string, text: string): void => {
    const path = resolve(flags.directory ?? '.', file);
    mkdirSync(dirname(path), { recursive: true });
    write(path, text);
  };
  if (flags.junit)
    save(writeFileSync, flags.junit, asJunit(artifacts, noneRecomputed && !flags['allow-restored']));
  if (flags.markdown) save(appendFileSync, flags.markdown, asMarkdown(artifacts, summary));
  if (flags.json) printJson({ ...report, ok, recomputed: count('recomputed'), stale, artifacts });
  else process.stdout.write(printable(asText(artifacts, summary)));
  return ok ? 0 : 1;
}
