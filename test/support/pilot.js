// A study in which a scripted model answers each item with replies of given lengths.

import { Project } from '../rig.js';
import { modelServer } from './model-server.js';

const RULE = `export default {
  llm: true,
  settings: { item: { type: 'string' } },
  out: ['o'],
  async run(step) {
    for (let call = 0; ; call++) {
      const { text } = await step.chat([{ role: 'user', content: step.settings.item + ' ' + call }]);
      if (text === 'done') return step.write('o', '');
    }
  },
};`;

/** `lengthsOf(item, model)` gives the output tokens of each reply. Every prompt has 10 tokens. */
export async function study(t, lengthsOf, { fields = '', targets = '', files = {} } = {}) {
  const server = await modelServer(t, ({ model, messages }) => {
    const [item, call] = messages.at(-1).content.split(' ').map(Number);
    const lengths = lengthsOf(item, model);
    const message = { role: 'assistant', content: call === lengths.length - 1 ? 'done' : 'more' };
    const usage = { prompt_tokens: 10, completion_tokens: Math.ceil(lengths[call]) };
    return { body: { choices: [{ index: 0, finish_reason: 'stop', message }], usage } };
  });
  const project = new Project(t, {
    ...files,
    'rules/ask.js': RULE,
    'pipeline.yaml': `
vars: { models: [small] }
llm:
  small: { model: small, base_url: "${server.url}", price: { input: 1, output: 10 } }
  large: { model: large, base_url: "${server.url}" }
default: [ask]
targets:
  ${targets}
  ask:
    rule: ask
    each: { row: { rows: items.csv }, model: "@{vars.models}" }
    llm: "@{each.model}"
    with: { item: "@{each.row.text}" }
    ${fields}
`,
  });
  /** `textOf` gives what the model is asked about. */
  const setItems = (count, textOf = (id) => id) =>
    project.write({
      'items.csv': `id,text\n${Array.from({ length: count }, (_, id) => `${id},${textOf(id)}\n`).join('')}`,
    });
  return { project, server, setItems };
}
