// The tools that a model is offered, and reading its calls: native ones, or those in plain text.

import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { Reply, Tool } from '../../../src/index.js';
import { isRecord } from '../../../src/index.js';
import { jsonIn } from '../../lib/json.js';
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

interface Described {
  readonly does: string;
  readonly takes?: Readonly<Record<string, string>>;
  readonly optional?: readonly string[];
}

export interface Call {
  readonly tool: string;
  readonly given: Readonly<Record<string, string>>;
  /** Why it cannot be carried out, in words for the model. */
  readonly flaw?: string;
}

const NUMBERS = /^(cell|before)$/;

export class Toolbox {
  private readonly offered: ReadonlyMap<string, Described>;

  constructor(wanted: readonly string[]) {
    const all = Object.entries<Described>(parse(readFileSync(TOOLS_FILE, 'utf8')));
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
        { type: NUMBERS.test(field) ? 'integer' : 'string', description },
      ]);
      const required = Object.keys(takes).filter((field) => !optional.includes(field));
      const parameters = { type: 'object', properties: Object.fromEntries(properties), required };
      return { name, description: does, parameters };
    });
  }

  /** For the system prompt, where calls are in plain text. */
  get text(): string {
    const tools = [...this.offered].map(([name, { does, takes = {} }]) => {
      const words = inLine(takes).map((field) => ` <${takes[field]}>`);
      return `${does}\nTOOL ${name}${words.join('')}${takes.code ? `\n\`\`\`python\n<${takes.code}>\n\`\`\`` : ''}`;
    });
    return prompt('text-calls', { tools: tools.join('\n\n') });
  }

  /** At least one. A block of code with no call is taken as the new code of the cell `failing`. */
  callsIn({ text, calls, ending }: Reply, failing: number | undefined): Call[] {
    if (calls)
      return calls.map(({ name, arguments: json }) => this.checked(name, jsonIn(json.trim() || '{}')));
    const said = withoutThoughts(text);
    const [block] = blocksIn(said);
    const code = block?.code;
    // A server that has no parser for the model's own form leaves the call in the text.
    const [written] = [jsonIn(/<tool_call>(.*?)(<\/tool_call>|$)/s.exec(said)?.[1] ?? code ?? said)].flat();
    if (isRecord(written) && typeof written.name === 'string')
      return [this.checked(written.name, written.arguments ?? written.parameters ?? {})];

    const prose = block ? `${said.slice(0, block.start)}\0${said.slice(block.end)}` : said;
    const line = /^[ \t*#>`]*(?:TOOL|Tool:)[ \t:*`]*(\w+)(.*)/m.exec(prose);
    const why = (prose.split(/\0|^[ \t*#>`]*(?:TOOL|Tool:)/m)[0] ?? '').trim();
    if (!line && code !== undefined && failing !== undefined && this.offered.has('edit'))
      return [this.checked('edit', { cell: /^# ?%% cell (\d+)/.exec(code)?.[1] ?? failing, code, why })];
    const cut =
      ending === 'length' ? 'your reply was too long, and was cut short' : 'your reply calls no tool';
    if (!line) return [{ tool: '', given: {}, flaw: `${cut}. ${this.choices}` }];
    const [, tool = '', rest = ''] = line;
    const fields = inLine(this.offered.get(tool)?.takes ?? {});
    const words =
      rest.match(fields.some((field) => NUMBERS.test(field)) ? /\d+/g : /[\p{L}\p{N}_.]+/gu) ?? [];
    const given = Object.fromEntries(fields.map((field, index) => [field, words[index]]));
    return [this.checked(tool, { ...given, code, why: why || (fields.length === 0 ? rest : '') })];
  }

  private get choices(): string {
    return `The tools are: ${[...this.offered.keys()].join(', ')}`;
  }

  private checked(tool: string, values: unknown): Call {
    const described = this.offered.get(tool);
    if (!described) return { tool, given: {}, flaw: `there is no such tool. ${this.choices}` };
    if (!isRecord(values)) return { tool, given: {}, flaw: 'its arguments are not a JSON object' };
    const { takes = {}, optional = [] } = described;
    const given = Object.fromEntries(
      Object.keys(takes).flatMap((field) =>
        /^(string|number)$/.test(typeof values[field]) ? [[field, String(values[field])]] : [],
      ),
    );
    const lacking = Object.keys(takes).find((field) => !optional.includes(field) && !given[field]?.trim());
    return lacking ? { tool, given, flaw: `it needs ${lacking}: ${takes[lacking]}` } : { tool, given };
  }
}

function inLine(takes: Readonly<Record<string, string>>): string[] {
  return Object.keys(takes).filter((field) => field !== 'code' && field !== 'why');
}
