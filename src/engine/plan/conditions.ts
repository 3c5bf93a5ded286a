// Whether a step goes ahead, given how the steps before it ended and its `if` and `unless`.

import type { Target } from '../../pipeline/model.js';
import type { SourceFinders } from '../sources/source-finder.js';
import { type Group, hasCopies, idOf, type Outcome, type Step, UNLISTED } from '../step.js';
import { evaluate } from './evaluate-condition.js';

/** The outcome of a step that is omitted or blocked. Undefined for one that goes ahead. */
export function skippedOutcome(step: Step, finders: SourceFinders): Outcome | undefined {
  const { target } = step;
  let lacking: Step | undefined;
  for (const parent of step.parents) {
    if (parent.outcome?.files) continue;
    if (parent.outcome?.status !== 'omitted') lacking = worse(lacking, parent);
    else if (needs(target, parent.target))
      return { status: 'omitted', reason: `${idOf(parent)} was omitted` };
  }
  for (const group of step.groups.slice(target.gathers.length)) {
    const writer = lackingIn(group, hasCopies);
    if (writer) lacking = worse(lacking, writer);
  }
  const mayLackCopies = lacking && target.after.length > 0;
  for (const condition of step.item === UNLISTED || mayLackCopies ? [] : target.conditions) {
    const holds = evaluate(condition, step, finders);
    if (holds === !condition.wanted) {
      return { status: 'omitted', reason: condition.wanted ? '`if` does not hold' : '`unless` holds' };
    }
  }
  for (const group of step.groups.slice(0, target.gathers.length)) {
    const member = lackingIn(group, (each) => canBeGathered(each, target.partial));
    if (member) lacking = worse(lacking, member);
  }
  if (!lacking) return undefined;
  const { status, cutShort } = lacking.outcome ?? {};
  if (cutShort) return lacking.outcome;
  if (!isPending(lacking))
    return { status: 'blocked', reason: `${idOf(lacking)} ${status === 'failed' ? 'failed' : 'is blocked'}` };
  const reason =
    step.item === UNLISTED
      ? `its items are known once ${idOf(lacking)} has run`
      : `if the result of ${idOf(lacking)} changes`;
  return { status: 'ran', reason };
}

/** Picks the step to name as the cause. A failed one takes priority over one that a dry run would run. */
function worse(first: Step | undefined, second: Step): Step {
  return first && (!isPending(first) || isPending(second)) ? first : second;
}

/** A step can do without an omitted parent if all that it reads from it is optional. */
function needs(target: Target, parent: Target): boolean {
  const references = [
    ...target.inputs.flatMap((input) => input.parts),
    ...target.conditions.flatMap(({ test }) => ('file' in test ? [test.file] : [])),
  ].filter((reference) => reference.target === parent);
  const isEnvironment =
    target.environment && 'target' in target.environment && target.environment.target === parent;
  return !!isEnvironment || references.length === 0 || references.some((reference) => !reference.optional);
}

/** For a step without files: a dry run says that a build would give it some. */
function isPending({ outcome }: Step): boolean {
  return outcome?.status === 'ran' || outcome?.status === 'restored';
}

function canBeGathered(step: Step, partial: boolean): boolean {
  const { files, status, cutShort } = step.outcome ?? {};
  return !!files || status === 'omitted' || (partial && !isPending(step) && !cutShort);
}

const scanned = new WeakMap<Group, Step | undefined>();

function lackingIn(group: Group, serves: (member: Step) => boolean): Step | undefined {
  if (!scanned.has(group)) {
    let lacking: Step | undefined;
    for (const member of group.placeholder ? [...group.steps, group.placeholder] : group.steps)
      if (!serves(member)) lacking = worse(lacking, member);
    scanned.set(group, lacking);
  }
  return scanned.get(group);
}
