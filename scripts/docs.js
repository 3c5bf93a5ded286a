// Writes docs/reference/ from the pipeline's schema, the commands' help and the rules' schemas.
// With --check it writes nothing, and fails if a page is out of date.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import '../dist/src/built-in-packs.js';
import { packs } from '../dist/rules/index.js';
import { allCommands, findCommand } from '../dist/src/cli/find-command.js';
import { helpFor } from '../dist/src/cli/parse-arguments.js';
import { formatDuration, formatSize } from '../dist/src/text/units.js';

process.chdir(join(import.meta.dirname, '..'));
const SCHEMA = JSON.parse(readFileSync('pipeline.schema.json', 'utf8'));
const TYPES = {
  string: 'text',
  integer: 'whole number',
  array: 'list',
  object: 'map',
  boolean: 'true or false',
};

const code = (value) => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
const block = (text) => `\`\`\`text\n${text}\`\`\``;
/** Outside code, `*` and `<` would be read as markup. */
const escaped = (text) =>
  text.replace(/`[^`]*`|[*<$]/g, (found) => (found.length > 1 ? found : `\\${found}`));
const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => escaped(cell).replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

function described(name, { description }) {
  if (!description) throw new Error(`${name} has no description`);
  return description;
}

function typeOf({ enum: choices, title, type = [], items, minimum }) {
  if (choices) return choices.map(code).join(', ');
  if (title) return title;
  const named = (each) =>
    each === 'array' && items?.enum ? `list of ${typeOf(items)}` : (TYPES[each] ?? each);
  const types = [type].flat().filter((each) => each !== 'null');
  return types.map(named).join(' or ') + (minimum === undefined ? '' : `, ${minimum} or more`);
}

/** A row for each field, and for the fields within it. */
function fieldsOf(schema, prefix = '') {
  const resolved = (own) => ({ ...SCHEMA.definitions[own.$ref?.split('/').at(-1)], ...own });
  return Object.entries(schema.properties ?? {}).flatMap(([name, own]) => {
    const field = resolved(own);
    const within = name === 'targets' ? {} : (field.additionalProperties ?? {});
    return [
      [code(prefix + name), typeOf(field), described(name, field)],
      ...fieldsOf(field, `${prefix}${name}.`),
      ...fieldsOf(within, `${prefix}${name}.NAME.`),
    ];
  });
}

function pipelinePage() {
  const header = ['Field', 'Is', 'Meaning'];
  const shared = /^`(environment|slurm)\./;
  return [
    '# The fields of a pipeline',
    '[The guide](../pipeline.md) shows how they work together. `pipeline.schema.json` has the same for editors.',
    '## At the top of the file',
    table(header, fieldsOf(SCHEMA)),
    'A field that starts with `x-` is ignored, and is a place for YAML anchors.',
    '## In a target',
    table(
      header,
      fieldsOf(SCHEMA.definitions.target).filter(([name]) => !shared.test(name)),
    ),
  ];
}

async function commandsPage() {
  const parts = [
    '# Commands and flags',
    'This is what `--help` prints. See also [the guide](../command-line.md).',
    block(await helpFor(await findCommand([]))),
  ];
  for (const named of await allCommands()) parts.push(`## ${named.name}`, block(await helpFor(named)));
  return parts;
}

function limitOf([name, value]) {
  const field = name === 'memory' ? 'resources.memory' : name === 'timeout' ? name : `with.${name}`;
  const usual =
    value >= Number.MAX_SAFE_INTEGER ? 'none' : name === 'memory' ? formatSize(value) : formatDuration(value);
  return `${code(field)} (${usual})`;
}

function ruleSection(name, rule) {
  const inputs = Object.entries(rule.inputs ?? {}).map(([input, spec]) => [
    code(spec.optional ? `${input}?` : input),
    described(`${name}: ${input}`, spec),
  ]);
  const settings = Object.entries(rule.settings ?? {}).map(([setting, schema]) => [
    code(setting),
    typeOf(schema),
    rule.required?.includes(setting) ? 'required' : 'default' in schema ? code(schema.default) : '',
    described(`${name}: ${setting}`, schema),
  ]);
  const roles = (rule.roles ?? []).map((role) => `, and one in the role ${code(role)}`).join('');
  return [
    `## ${name}`,
    `${described(name, rule)}.${rule.llm ? ` It may call a [model](../models.md)${roles}.` : ''}`,
    !rule.inputs && 'Its inputs may have any names.',
    inputs.length > 0 && table(['Input', 'Meaning'], inputs),
    settings.length > 0 && table(['Setting', 'Is', 'Default', 'Meaning'], settings),
    rule.limits && `Limits: ${Object.entries(rule.limits).map(limitOf).join(', ')}.`,
    `Leaves ${rule.out.map(code).join(', ')}.`,
  ].filter(Boolean);
}

async function rulesPage() {
  const names = packs.map((pack) => Object.keys(pack.rules));
  const parts = [
    '# Built-in rules',
    'Inputs go under `in` or `gather`, and settings under `with`. A `?` marks what is optional. Limits are in no key.',
    names
      .map((own) => `- ${own.map((name) => `[${name}](#${name.replace('.', '')})`).join(', ')}`)
      .join('\n'),
  ];
  for (const [name, load] of packs.flatMap((pack) => Object.entries(pack.rules)))
    parts.push(...ruleSection(name, await load()));
  return parts;
}

mkdirSync('docs/reference', { recursive: true });
for (const [name, page] of Object.entries({
  pipeline: pipelinePage,
  commands: commandsPage,
  rules: rulesPage,
})) {
  const path = `docs/reference/${name}.md`;
  const text = `<!-- Written by \`npm run docs\`. -->\n\n${(await page()).join('\n\n')}\n`;
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (!existsSync(path) || readFileSync(path, 'utf8') !== text) {
    console.error(`${path} is out of date. Run: npm run docs`);
    process.exitCode = 1;
  }
}
