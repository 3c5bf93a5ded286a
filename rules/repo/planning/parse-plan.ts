// Parses and validates a plan that the user or a model wrote.

import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { firstLineOf } from '../../lib/files/user-files.js';
import { jsonIn } from '../../lib/json.js';
import { blocksIn, withoutThoughts } from '../../lib/llm-text.js';
import { VERSION_SCHEMA } from '../../python/index.js';
import { type Plan, STEP_KINDS } from '../records.js';

const COMMANDS = {
  type: 'array',
  maxItems: 100,
  items: { type: 'string', pattern: '\\S', maxLength: 20_000 },
};
const RELATIVE_PATH = { type: 'string', maxLength: 4096, not: { pattern: '^[/~]|(^|/)\\.\\.(/|$)' } };
const SCHEMA = {
  type: 'object',
  required: ['steps'],
  properties: {
    env: {
      type: 'object',
      default: {},
      properties: {
        python: { type: 'string', pattern: VERSION_SCHEMA.pattern },
        packages: {
          type: 'array',
          maxItems: 500,
          items: { type: 'string', pattern: '^[A-Za-z0-9][\\w.,<>=!~*[\\]-]*$' },
        },
        setup_commands: { ...COMMANDS, default: [] },
      },
    },
    steps: {
      type: 'array',
      minItems: 1,
      maxItems: 50,
      items: {
        type: 'object',
        required: ['id'],
        properties: {
          id: { type: 'string' },
          description: { type: 'string', default: '' },
          working_dir: { ...RELATIVE_PATH, default: '.' },
          kind: { enum: STEP_KINDS },
          commands: { ...COMMANDS, default: [] },
          notebook: { ...RELATIVE_PATH, pattern: '\\.ipynb$' },
          examples: {
            type: 'array',
            minItems: 1,
            items: {
              type: 'object',
              required: ['code'],
              properties: { code: { type: 'string' }, output: { type: 'string' } },
            },
          },
          document: RELATIVE_PATH,
          stated_output: { type: 'string' },
          expected_artifacts: { type: 'array', items: { ...RELATIVE_PATH, minLength: 1 }, default: [] },
        },
      },
    },
  },
};

const isPlan = new Ajv({ useDefaults: true, allErrors: true }).compile<Plan>(SCHEMA);

/** Gives the plan, or an error message. Every scalar except null is read as text, so 3.10 stays 3.10. */
export function parsePlan(text: string): Plan | string {
  let value: unknown;
  try {
    const options = {
      schema: 'failsafe',
      customTags: ['null' as const],
      merge: true,
      logLevel: 'error' as const,
    };
    // A round trip through JSON expands aliases and drops null fields.
    const json = JSON.stringify(
      parse(text.replace(/\r\n?/g, '\n'), options),
      (_key, each) => each ?? undefined,
    );
    value = jsonIn(json);
  } catch (error) {
    return `it is not valid JSON or YAML (${firstLineOf(error)})`;
  }
  if (isPlan(value)) {
    const at = value.steps.findIndex(
      ({ commands, notebook, examples }) =>
        [commands.length > 0, notebook, examples].filter(Boolean).length !== 1,
    );
    return at < 0 ? value : `steps/${at} must have exactly one of commands, notebook and examples`;
  }
  const describe = (path: string, keyword: string, message = ''): string => {
    if (path === '/env/python') return 'must be a version of Python, 2.7 or from 3.5 on, such as "3.10"';
    return keyword === 'not' ? 'must lie within the repository' : message;
  };
  return (isPlan.errors ?? [])
    .slice(0, 5)
    .map(
      ({ instancePath: path, keyword, message }) =>
        `${path.slice(1) || 'the plan'} ${describe(path, keyword, message)}`,
    )
    .join('; ');
}

/** The part of a model's reply that holds the plan. */
export function extractPlan(reply: string): string {
  const text = withoutThoughts(reply);
  const block = blocksIn(text).find(({ code }) => code.includes('steps'));
  return block?.code ?? text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1);
}
