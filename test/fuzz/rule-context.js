// A mock of a rule's context, with its inputs and outputs in memory.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { StepFiles } from '../../dist/src/engine/execute/step-files.js';
import { decodeText } from '../../dist/src/text/decode.js';

/** Runs a rule's body on inputs held in memory, each a map of names to content. Gives what it wrote. */
export async function runRule(rule, settings, inputs) {
  const written = {};
  const folder = mkdtempSync(`${tmpdir()}/cmbuild-rule-`);
  const fs = new StepFiles(folder);
  const files = (input) =>
    Object.entries(inputs[input] ?? {}).map(([name, content]) => ({
      ...inputFile(name, content),
      copy: async (to) => fs.write(to, content),
    }));
  const defaults = Object.entries(rule.settings).filter(([, schema]) => 'default' in schema);
  const context = {
    settings: {
      ...Object.fromEntries(defaults.map(([name, schema]) => [name, schema.default])),
      ...settings,
    },
    fs,
    host: { variable: () => undefined, stat: () => undefined },
    files,
    file: (input) => files(input)[0],
    gathered: () => [],
    write: (path, text) => {
      written[path] = text;
    },
    log: () => undefined,
    tag: () => undefined,
    secret: () => 'token',
    credential: () => ({ value: 'token' }),
    ask: (_question, find) => find(),
    signal: new AbortController().signal,
  };
  try {
    await rule.run(context);
  } finally {
    rmSync(folder, { recursive: true });
  }
  return written;
}

/** An input, as a rule receives it. */
export function inputFile(name, content) {
  const bytes = Buffer.from(content);
  return {
    name,
    path: name,
    size: bytes.length,
    peek: () => bytes,
    bytes: async () => bytes,
    text: async () => decodeText(bytes, name),
    async *chunks() {
      yield bytes;
    },
  };
}
