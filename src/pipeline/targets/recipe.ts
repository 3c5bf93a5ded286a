// What a target does: its command, or its rule with settings.

import type { InputSpec, Schema } from '../../api/rule.js';
import { isRecord } from '../../api/value.js';
import { suggest } from '../../text/suggest.js';
import { DURATION_PATTERN } from '../../text/units.js';
import { compileShell } from '../expressions/shell-command.js';
import { renderValue, Templates } from '../expressions/template.js';
import type { Declaration } from '../file/declaration.js';
import type { Output, Recipe, Settings } from '../model.js';
import type { RuleFinder } from '../rule-files.js';
import { parseOutputs } from './references.js';
import { compileRunner, runnerFields } from './runner-recipe.js';
import { settingsChecker } from './settings.js';
import type { UnresolvedTarget } from './unresolved-target.js';

export interface CompiledRecipe {
  readonly recipe: Recipe;
  readonly out: readonly Output[];
  readonly inputs: Readonly<Record<string, InputSpec>> | undefined;
  readonly description: string | undefined;
}

const DURATION: Schema = {
  type: ['number', 'string'],
  title: 'a duration, such as 90s or 10m',
  pattern: DURATION_PATTERN,
};

/** Undefined, with the problem reported, if the target has no recipe that can be used. */
export async function compileRecipe(
  unresolved: UnresolvedTarget,
  rules: RuleFinder,
  declaration: Declaration,
): Promise<CompiledRecipe | undefined> {
  const { fields, path, templates } = unresolved;
  const { document } = templates;
  const out = parseOutputs(fields.out, [...path, 'out'], templates);
  const refuse = (field: string[], message: string, fix: string): undefined =>
    void document.report(
      document.where([...path, ...field], field[0] === 'rule' ? 'value' : 'key'),
      message,
      fix,
    );

  const { runnerField } = unresolved;
  if (runnerField !== undefined) {
    const other = (['run', 'rule', 'with'] as const).find((field) => fields[field] !== undefined);
    const fix = other === 'with' ? 'Its parameters go under `params`.' : 'Keep one.';
    if (other)
      return refuse([other], `"${unresolved.name}" has both \`${runnerField}\` and \`${other}\``, fix);
    const own = await compileRunner(unresolved, runnerField, declaration);
    return own && { ...own, out: [...own.out, ...out], inputs: undefined, description: undefined };
  }
  const runners = (await runnerFields()).map((field) => `\`${field}\``);
  if (fields.params !== undefined)
    refuse(
      ['params'],
      `\`params\` is for a target that has ${runners.join(' or ')}`,
      'A command takes values as ${{ vars.NAME }}, and a rule under `with`.',
    );
  if (fields.run !== undefined) {
    if (fields.rule !== undefined)
      return refuse(['run'], `"${unresolved.name}" has both \`run\` and \`rule\``, 'Keep one.');
    if (fields.with !== undefined)
      refuse(
        ['with'],
        '`with` holds the settings of a rule, and this target has `run`',
        'Use `vars` or `env`.',
      );
    const script = compileShell(
      templates.parse(fields.run, [...path, 'run'], ['each', 'in', 'index']),
      document,
    );
    return { recipe: { kind: 'shell', script }, out, inputs: undefined, description: undefined };
  }
  if (fields.rule === undefined)
    return refuse(
      [],
      `"${unresolved.name}" has nothing to do`,
      `Give it ${['`run` (a command)', ...runners].join(', ')} or \`rule\`.`,
    );
  const found = await rules.find(fields.rule);
  if (!found) return refuse(['rule'], `there is no rule "${fields.rule}"`, await rules.suggest(fields.rule));

  const { rule } = found;
  const limits = Object.keys(('identity' in found && found.rule.limits) || {});
  const durations = limits
    .filter((name) => name !== 'timeout' && name !== 'memory')
    .map((name) => [name, DURATION]);
  const schemas = rule.settings && { ...rule.settings, ...Object.fromEntries(durations) };
  const settings = await compileSettings(unresolved, schemas, rule.required);
  checkInputs(unresolved, fields.rule, rule.inputs);
  const common = { inputs: rule.inputs, description: rule.description };
  if ('identity' in found) {
    const given = parseOutputs(rule.out, [...path, 'rule'], templates);
    return { ...common, recipe: { kind: 'rule', loaded: found, settings }, out: [...given, ...out] };
  }

  const own = new Templates(found.document, templates.vars);
  const script = compileShell(own.parse(found.run, ['run'], ['each', 'in', 'index', 'with']), found.document);
  const given = parseOutputs(rule.out, ['out'], own);
  const known = Object.keys(rule.settings ?? fields.with ?? {});
  for (const { name, where } of own.lookups.filter(
    (lookup) => lookup.scope === 'with' && !known.includes(lookup.name),
  )) {
    document.report(where, `the rule has no setting "${name}"`, suggest(name, known));
  }
  templates.lookups.push(
    ...own.lookups.filter((lookup) => lookup.scope !== 'in' || !rule.inputs?.[lookup.name]?.optional),
  );
  document.problems.push(...found.document.problems);
  return { ...common, recipe: { kind: 'shell', script, settings }, out: [...given, ...out] };
}

async function compileSettings(
  unresolved: UnresolvedTarget,
  schemas: Readonly<Record<string, Schema>> | undefined,
  required?: readonly string[],
): Promise<Settings> {
  const { document, lookups } = unresolved.templates;
  const path = [...unresolved.path, 'with'];
  const checker = await settingsChecker(`the rule "${unresolved.fields.rule}"`, schemas, required);
  const check: Settings['check'] = (settings) => checker(settings, document, path);

  // What no item changes can be checked now. The rest is checked for each step.
  const written = unresolved.fields.with ?? {};
  const varying: string[] = [];
  const record = Object.entries(written).map(([name, value]) => {
    const before = lookups.length;
    const template = unresolved.templates.parseValue(value, [...path, name], ['each', 'in', 'index']);
    if (lookups.length > before) varying.push(name);
    return [name, template] as const;
  });
  const template = { record: Object.fromEntries(record) };
  const sample = structuredClone(renderValue(template, () => ''));
  const problems = isRecord(sample) ? check(sample) : [];
  document.problems.push(
    ...problems.filter(({ message }) => !varying.some((name) => message.startsWith(`"${name}"`))),
  );
  return { template, check };
}

function checkInputs(
  unresolved: UnresolvedTarget,
  rule: string,
  specs: Readonly<Record<string, InputSpec>> | undefined,
): void {
  if (!specs) return;
  const { document } = unresolved.templates;
  for (const [field, names] of [
    ['in', unresolved.inputs],
    ['gather', unresolved.gathers],
  ] as const) {
    for (const name of names.keys()) {
      if (Object.hasOwn(specs, name)) continue;
      document.report(
        document.where([...unresolved.path, field, name], 'key'),
        `the rule "${rule}" has no input "${name}"`,
        suggest(name, Object.keys(specs)),
      );
    }
  }
  for (const [name, { optional, description }] of Object.entries(specs)) {
    if (optional || unresolved.inputs.has(name) || unresolved.gathers.has(name)) continue;
    document.report(
      document.where([...unresolved.path, 'rule']),
      `the rule "${rule}" needs the input "${name}"`,
      description ?? 'Add it under `in` or `gather`.',
    );
  }
}
