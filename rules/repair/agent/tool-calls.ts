// The tools that a model is offered, and reading its calls: native ones, or those in plain text.

import { parse } from 'yaml';
import type { Reply, Tool } from '../../../src/index.js';
import { isRecord, readPackFile } from '../../../src/index.js';
import { jsonIn } from '../../lib/json.js';
import type { PromptSource } from '../../lib/llm-text.js';
import { blocksIn, withoutThoughts } from '../../lib/llm-text.js';
import { prompt } from '../llm/prompt.js';

export const TOOLS_FILE = new URL('./tools.yaml', import.meta.url);
export const OPTIONAL_TOOLS = [
  'run',
  'describe',
  'lookup',
  'files',
  'read',
  'edit',
  'insert',
  'move',
  'undo',
];

interface ToolDefinition {
  readonly does: string;
  readonly takes?: Readonly<Record<string, string>>;
  readonly optional?: readonly string[];
}

export interface Call {
  readonly tool: string;
  readonly args: Readonly<Record<string, string>>;
  /** Why it cannot be carried out, in words for the model. */
  readonly problem?: string;
}

const NUMERIC_FIELD = /^(cell|before)$/;

export class Toolbox {
  private readonly offered: ReadonlyMap<string, ToolDefinition>;

  constructor(wanted: readonly string[]) {
    const all = Object.entries<ToolDefinition>(parse(readPackFile(TOOLS_FILE)));
    this.offered = new Map(
      all.filter(
        ([name]) => !OPTIONAL_TOOLS.includes(name) || wanted.includes(name) || wanted.includes('all'),
      ),
    );
    if (!['edit', 'insert', 'move'].some((name) => this.offered.has(name)))
      throw new Error('the agent can repair nothing unless `tools` has edit, insert or move');
  }

  get native(): Tool[] {
    return [...this.offered].map(([name, { does, takes = {}, optional = [] }]) => {
      const properties = Object.entries(takes).map(([field, description]) => [
        field,
        { type: NUMERIC_FIELD.test(field) ? 'integer' : 'string', description },
      ]);
      const required = Object.keys(takes).filter((field) => !optional.includes(field));
      const parameters = { type: 'object', properties: Object.fromEntries(properties), required };
      return { name, description: does, parameters };
    });
  }

  /** For the system prompt, where calls are in plain text. */
  text(step: PromptSource): string {
    const tools = [...this.offered].map(([name, { does, takes = {} }]) => {
      const words = inlineFields(takes).map((field) => ` <${takes[field]}>`);
      return `${does}\nTOOL ${name}${words.join('')}${takes.code ? `\n\`\`\`python\n<${takes.code}>\n\`\`\`` : ''}`;
    });
    return prompt(step, 'text-calls', { tools: tools.join('\n\n') });
  }

  /** Gives at least one call. A block of code with no call is taken as the new code of the cell `failing`. */
  callsIn({ text, calls, ending }: Reply, failing: number | undefined): Call[] {
    if (calls)
      return calls.map(({ name, arguments: json }) => this.checked(name, jsonIn(json.trim() || '{}')));
    const visible = withoutThoughts(text);
    const [block] = blocksIn(visible);
    const code = block?.code;
    // A server that has no parser for the model's own form leaves the call in the text.
    const [written] = [
      jsonIn(/<tool_call>(.*?)(<\/tool_call>|$)/s.exec(visible)?.[1] ?? code ?? visible),
    ].flat();
    if (isRecord(written) && typeof written.name === 'string')
      return [this.checked(written.name, written.arguments ?? written.parameters ?? {})];

    const prose = block ? `${visible.slice(0, block.start)}\0${visible.slice(block.end)}` : visible;
    const line = /^[ \t*#>`]*(?:TOOL|Tool:)[ \t:*`]*(\w+)(.*)/m.exec(prose);
    const why = (prose.split(/\0|^[ \t*#>`]*(?:TOOL|Tool:)/m)[0] ?? '').trim();
    if (!line && code !== undefined && failing !== undefined && this.offered.has('edit'))
      return [this.checked('edit', { cell: /^# ?%% cell (\d+)/.exec(code)?.[1] ?? failing, code, why })];
    const cause =
      ending === 'length' ? 'your reply was too long, and was cut short' : 'your reply calls no tool';
    if (!line) return [{ tool: '', args: {}, problem: `${cause}. ${this.choices}` }];
    const [, tool = '', rest = ''] = line;
    const fields = inlineFields(this.offered.get(tool)?.takes ?? {});
    const words =
      rest.match(fields.some((field) => NUMERIC_FIELD.test(field)) ? /\d+/g : /[\p{L}\p{N}_.]+/gu) ?? [];
    const args = Object.fromEntries(fields.map((field, index) => [field, words[index]]));
    return [this.checked(tool, { ...args, code, why: why || (fields.length === 0 ? rest : '') })];
  }

  private get choices(): string {
    return `The tools are: ${[...this.offered.keys()].join(', ')}`;
  }

  checked(tool: string, values: unknown): Call {
    const definition = this.offered.get(tool);
    if (!definition) return { tool, args: {}, problem: `there is no such tool. ${this.choices}` };
    if (!isRecord(values)) return { tool, args: {}, problem: 'its arguments are not a JSON object' };
    const { takes = {}, optional = [] } = definition;
    const args = Object.fromEntries(
      Object.keys(takes).flatMap((field) =>
        /^(string|number)$/.test(typeof values[field]) ? [[field, String(values[field])]] : [],
      ),
    );
    const missing = Object.keys(takes).find((field) => !optional.includes(field) && !args[field]?.trim());
    return missing ? { tool, args, problem: `it needs ${missing}: ${takes[missing]}` } : { tool, args };
  }
}

function inlineFields(takes: Readonly<Record<string, string>>): string[] {
  return Object.keys(takes).filter((field) => field !== 'code' && field !== 'why');
}
