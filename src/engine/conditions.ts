// Whether a step goes ahead, given how the steps before it ended and its `if` and `unless`.

import { messageOf, PipelineError } from '../errors.js';
import { isList } from '../pipeline/document.js';
import { join } from '../pipeline/glob.js';
import type { Condition, Target } from '../pipeline/model.js';
import type { Value } from '../pipeline/rule.js';
import { fieldOf, type Resolver, renderValue } from '../pipeline/template.js';
import { decodeText } from '../text/decode.js';
import { suggest } from '../text/suggest.js';
import type { Build } from './context.js';
import { notMade, patternOf, pick, readMade } from './made-files.js';
import { type Group, idOf, lookUp, type Outcome, parentFor, type Step, UNLISTED } from './step.js';

/** The outcome of a step that cannot or need not go ahead; undefined for one that does. */
export function hindrance(step: Step, build: Build): Outcome | undefined {
  const { target } = step;
  let lacking: Step | undefined;
  for (const parent of step.parents) {
    if (parent.outcome?.files) continue;
    if (parent.outcome?.status !== 'omitted') lacking = worse(lacking, parent);
    else if (needs(target, parent.target))
      return { status: 'omitted', reason: `${idOf(parent)} was omitted` };
  }
  for (const condition of step.item === UNLISTED ? [] : target.conditions) {
    const holds = evaluate(condition, step, build);
    if (holds === !condition.wanted) {
      return { status: 'omitted', reason: condition.wanted ? '`if` does not hold' : '`unless` holds' };
    }
  }
  for (const group of step.groups) {
    const member = lackingIn(group, target.partial);
    if (member) lacking = worse(lacking, member);
  }
  if (!lacking) return undefined;
  const { status, cutShort } = lacking.outcome ?? {};
  if (cutShort) return lacking.outcome;
  if (status !== 'ran')
    return { status: 'blocked', reason: `${idOf(lacking)} ${status === 'failed' ? 'failed' : 'is blocked'}` };
  const reason =
    step.item === UNLISTED
      ? `its items are known once ${idOf(lacking)} has run`
      : `if the result of ${idOf(lacking)} changes`;
  return { status: 'ran', reason };
}

/** A failure says more than a step that a dry run did not run. */
function worse(first: Step | undefined, second: Step): Step {
  return first && (first.outcome?.status !== 'ran' || second.outcome?.status === 'ran') ? first : second;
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

const scanned = new WeakMap<Group, Step | undefined>();

function lackingIn(group: Group, partial: boolean): Step | undefined {
  if (!scanned.has(group)) {
    let lacking: Step | undefined;
    for (const member of group.gap ? [...group.steps, group.gap] : group.steps) {
      const { files, status } = member.outcome ?? {};
      if (!files && status !== 'omitted' && (!partial || status === 'ran' || member.outcome?.cutShort))
        lacking = worse(lacking, member);
    }
    scanned.set(group, lacking);
  }
  return scanned.get(group);
}

/** Undefined if the step that the condition reads has no result. */
function evaluate({ test, where }: Condition, step: Step, build: Build): boolean | undefined {
  const resolve: Resolver = (lookup) => lookUp(step.values, lookup);
  if ('value' in test) return isTrue(renderValue({ text: test.value }, resolve));

  const { file, field } = test;
  const pattern = patternOf(file, resolve);
  const maker = file.target && parentFor(step, file.target);
  if (maker && !maker.outcome?.files) return maker.outcome?.status === 'omitted' ? false : undefined;
  const found = maker ? undefined : build.finder.find(pattern, [], where);
  const [made] = maker ? pick(maker, pattern).files : [];
  const [name] = found?.names ?? [];
  const bytes =
    maker && made
      ? readMade(build, maker, made)
      : found && name !== undefined && build.sources.read(join(found.base, name));
  if (!bytes) {
    if (file.optional) return false;
    throw maker ? notMade(maker, pattern, file) : build.finder.nothingAt(pattern, where);
  }

  const text = decodeText(bytes).trim();
  let value: Value;
  try {
    value = JSON.parse(text);
  } catch (error) {
    if (field.length === 0) return isTrue(text);
    throw new PipelineError([
      {
        message: `the condition reads ${pattern}, which is not valid JSON (${messageOf(error)})`,
        place: where(),
      },
    ]);
  }
  for (const key of field) {
    const inside = fieldOf(value, key);
    if (inside === undefined) {
      throw new PipelineError([
        {
          message: `${pattern} has no field "${key}"`,
          fix: suggest(key, Object.keys(value ?? {})),
          place: where(),
        },
      ]);
    }
    value = inside;
  }
  return isTrue(value);
}

function isTrue(value: Value): boolean {
  if (isList(value)) return value.length > 0;
  return typeof value === 'string' ? !/^(|false|no|null|0+(\.0*)?)$/i.test(value.trim()) : !!value;
}
