// Keeps rules/revisions.json, which has each built-in rule's revision and the digest of its code.
//
//   node scripts/revisions.js --check           fails if a rule's code or revision is not the recorded one
//   node scripts/revisions.js                   records the rules that are new, or whose revision was raised
//   node scripts/revisions.js --same RULE...    also records that these give the same results as before (or `all`)

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { packs } from '../dist/rules/index.js';
import { digestOfRule, ruleModules } from './rule-digests.js';

const RECORD = join(import.meta.dirname, '../rules/revisions.json');

const { values, positionals } = parseArgs({
  options: {
    check: { type: 'boolean' },
    same: { type: 'boolean' },
  },
  allowPositionals: true,
});
const recorded = JSON.parse(readFileSync(RECORD, 'utf8'));
const modules = ruleModules();
const isSame = (name) => values.same && (positionals.includes(name) || positionals.includes('all'));
const record = {};

for (const [name, load] of packs.flatMap((pack) => Object.entries(pack.rules))) {
  if (!modules.has(name)) throw new Error(`${name} is not loaded in rules/index.ts as the other rules are`);
  const now = { revision: (await load()).revision, code: await digestOfRule(modules.get(name)) };
  const before = recorded[name];
  const isRaised = now.revision > (before?.revision ?? 0);
  const isAccepted = !values.check && (isRaised || (isSame(name) && now.revision === before?.revision));
  record[name] = isAccepted ? now : before;
  if (JSON.stringify(record[name]) !== JSON.stringify(now)) {
    console.error(problemWith(name, now, before));
    process.exitCode = 1;
  }
}
if (!values.check) writeFileSync(RECORD, `${JSON.stringify(record, null, 2)}\n`);

function problemWith(name, { revision }, before) {
  if (revision === undefined || revision < before?.revision)
    return `${name} needs a revision, and it may only rise.`;
  if (revision !== before?.revision) return `${name} has a new revision. Run: npm run revisions`;
  return `The code of ${name} has changed. If its results can change, raise its revision and run: npm run revisions
  If they cannot, run: npm run revisions -- --same ${name}`;
}
