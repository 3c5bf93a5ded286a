// Turns steps into status entries for the pages, from a build's or a dry run's outcomes and from the index.

import { readFileSync } from 'node:fs';
import type { ProjectStatus, StepEntry, TargetEntry } from '../../pages/status-model.js';
import { isBuiltInRule } from '../../pipeline/built-in-rules.js';
import type { Target } from '../../pipeline/model.js';
import type { OutputIndex } from '../../store/working-copy/output-index.js';
import { bytewise } from '../../text/order.js';
import { type StepInput, writtenInput } from '../keys/inputs.js';
import { isGathered } from '../plan/selection.js';
import { PROGRAM_STAMP } from '../program-stamp.js';
import { idOf, itemOf, type Step, UNLISTED } from '../step.js';
import { isPublished } from '../stored/publishing.js';
import type { Logs } from '../stored/step-logs.js';
import { STATES } from './step-states.js';
import { subjectOf, withoutOutsideFolders } from './subjects.js';

interface Records {
  readonly index: OutputIndex;
  readonly logs: Logs;
  /** The project's folder. */
  readonly root: string;
}

/** A report's input: the status of the steps before it, and cmbuild's build stamp, since cmbuild draws the pages. */
export function recordFor(report: Step, records: Records): StepInput {
  const program = readFileSync(PROGRAM_STAMP, 'utf8');
  return writtenInput('record.json', JSON.stringify({ ...upstreamStatus(report, records), program }));
}

/** The status of every step that `last` depends on. It stays the same until one of them runs or is restored. */
function upstreamStatus(last: Step, records: Records): ProjectStatus {
  const before = new Set([last]);
  const groups = new Set<unknown>();
  for (const step of before) {
    for (const parent of step.parents) before.add(parent);
    for (const group of step.groups) {
      if (groups.has(group)) continue;
      groups.add(group);
      for (const member of group.placeholder ? [...group.steps, group.placeholder] : group.steps)
        before.add(member);
    }
  }
  before.delete(last);
  const publicSubject = withoutOutsideFolders(
    [...before].flatMap((step) => subjectOf(step, records.root) ?? []),
  );
  const entryOf = (step: Step): StepEntry => {
    const { files, status = 'blocked', reason } = step.outcome ?? {};
    const planned = plannedEntry(step, records);
    const entry = { ...planned, subject: publicSubject(planned.subject) };
    if (files) return { ...entry, state: 'built', reason: undefined, failure: undefined };
    const { id, item, dimensions, subject, failure } = entry;
    const names = { id, item, dimensions, subject };
    return status === 'failed'
      ? { ...names, state: 'failed', reason: failure?.reason ?? reason, failure }
      : { ...names, state: STATES[status], reason };
  };
  const targets = [...byTarget(before)].sort(([a], [b]) => a.depth - b.depth || bytewise(a.name, b.name));
  const named = [...last.target.parents, ...last.target.gathers.map(({ from }) => from.target)];
  return {
    targets: targets.map(([target, steps]) => {
      const entry = targetEntry(target, steps, entryOf);
      return isPublished(target, named.includes(target)) ? entry : withheld(entry);
    }),
  };
}

/** A target of which a report shows only when and why it ran. Why a step failed may quote its data. */
export function withheld(target: TargetEntry): TargetEntry {
  const steps = target.steps.map(({ failure, ...step }) =>
    failure || step.state === 'failed'
      ? { ...step, reason: undefined, failure: failure && { ...failure, reason: '', command: undefined } }
      : step,
  );
  return { ...target, steps, withheld: true };
}

export function byTarget(steps: Iterable<Step>): Map<Target, Step[]> {
  const groups = new Map<Target, Step[]>();
  for (const step of steps) {
    const group = groups.get(step.target);
    if (group) group.push(step);
    else groups.set(step.target, [step]);
  }
  return groups;
}

export function targetEntry(
  target: Target,
  steps: readonly Step[],
  entryOf: (step: Step) => StepEntry,
): TargetEntry {
  const { name, description, recipe, dimensions, needs, inputs, gathers, secrets, passEnv } = target;
  const listed = steps.filter(({ item }) => item !== UNLISTED).sort((a, b) => bytewise(a.item, b.item));
  return {
    name,
    description,
    // A project's own rule may have a built-in one's name, and other files.
    rule:
      recipe.kind !== 'rule'
        ? undefined
        : isBuiltInRule(recipe.loaded)
          ? recipe.loaded.name
          : `rules/${recipe.loaded.name}`,
    dimensions: dimensions.map((dimension) => dimension.name),
    needs: needs.map((need) => ({ name: need.name, gather: isGathered(target, need) })),
    inputs: Object.fromEntries([
      ...inputs.flatMap(({ name, parts }) =>
        parts.flatMap((part) => (part.target ? [[name, part.target.name]] : [])),
      ),
      ...gathers.map(({ name, from }) => [name, from.target.name]),
    ]),
    secrets,
    passEnv,
    open: listed.length < steps.length,
    steps: listed.map(entryOf),
  };
}

/** A step as the index has it, with what only its pipeline can say. */
export function plannedEntry(step: Step, records: Records): StepEntry {
  const { target, values } = step;
  const itemIn = (each: Target['dimensions'][number]): [string, string] => [
    each.name,
    itemOf(values, each, target.where)?.name ?? '',
  ];
  return {
    ...storedEntry(target.name, step.item, records),
    dimensions: target.dimensions.length > 1 ? Object.fromEntries(target.dimensions.map(itemIn)) : undefined,
    subject: subjectOf(step, records.root),
  };
}

/** A step as the index has it. */
export function storedEntry(target: string, item: string, { index, logs }: Records): StepEntry {
  const id = idOf({ target: { name: target }, item });
  const [failure, row] = [logs.failureOf(id), index.get(target, item)];
  return {
    id,
    item,
    state: failure ? 'failed' : 'built',
    reason: failure?.reason,
    key: row?.key,
    labels: row?.marks.tags,
    history: index.history(target, item),
    failure,
  };
}
