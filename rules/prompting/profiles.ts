// Lending a project's model profiles to a pipeline that is written for one call.

import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { decodeText, PipelineError } from '../../src/index.js';
import type { Json } from '../notebook/document.js';
import { flawOf } from '../outside/user-files.js';

/** The `llm` and the `budget` of a pipeline file, with its variables written in. */
export function modelsOf(file: string): Json {
  if (!existsSync(file)) return {};
  try {
    const { llm, budget, vars } = parse(decodeText(readFileSync(file)), { merge: true }) ?? {};
    return JSON.parse(JSON.stringify({ llm, budget }), (_key, value) =>
      typeof value === 'string'
        ? value.replace(/\$\{\{ *vars\.([\w-]+) *\}\}/g, (all, name) => vars?.[name] ?? all)
        : value,
    );
  } catch (error) {
    throw new PipelineError([
      { message: `cannot read the model profiles in ${file}: ${flawOf(error)}`, fix: 'Mend that file.' },
    ]);
  }
}
