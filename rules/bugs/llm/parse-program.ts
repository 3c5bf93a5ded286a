// Reads a program, its Python version and its requirements from a model's reply.

import { blocksIn, PYTHON } from '../../lib/llm-text.js';
import { findNeeds } from '../../notebook/index.js';
import { canonicalName, knownPackages, parseRequirement } from '../../python/index.js';
import { parsePythonVersion, parseRequirementList } from '../reading/requirements.js';
import type { Program } from '../records.js';
import { MalformedReply } from './model-client.js';

export async function parseProgram(
  reply: string,
  defaultPython: string | null,
  extraPackages: readonly string[],
): Promise<Program> {
  const blocks = blocksIn(reply).filter(({ language, code }) => PYTHON.test(language) && code.trim() !== '');
  const block = blocks.find(({ language }) => language !== '') ?? blocks[0];
  if (!block) throw new MalformedReply('it has no complete block of Python code');
  const prose = reply.slice(0, block.start) + reply.slice(block.end);
  const field = (name: string): string =>
    new RegExp(`^[ \\t*#-]*${name}[ *]*:[ *]*(.*(?:\\n[ \\t]*[-*] .*)*)`, 'im').exec(prose)?.[1] ?? '';
  const code = `${block.code.trimEnd()}\n`;
  return {
    code,
    python_version: parsePythonVersion(field('Python(?: version)?')) ?? defaultPython,
    requirements: await allowedRequirements(
      code,
      parseRequirementList(
        field('Requirements').replace(/^\W*(none|no|only|standard)\b.*|\([^)]*\)?/gis, ''),
      ),
      extraPackages,
    ),
  };
}

/**
 * The packages that the model asked for, and those that its program imports. A name must be in packages.yaml
 * or in `extraPackages`, since a model can invent one and anyone can register it on PyPI.
 */
async function allowedRequirements(
  code: string,
  asked: readonly string[],
  extraPackages: readonly string[],
): Promise<string[]> {
  const { packages, standard, replaced } = knownPackages();
  const known = new Set([...packages.values(), ...extraPackages].map(canonicalName));
  const lines = new Map<string, string>();
  for (const line of asked) {
    const { name = '', specifier = '' } = parseRequirement(line) ?? {};
    const written = /^[\w.-]*/.exec(line)?.[0] ?? '';
    if (standard.has(written) || name === 'python') continue;
    const resolved = canonicalName(
      known.has(name) ? name : (replaced.get(name) ?? packages.get(written) ?? name),
    );
    if (!known.has(resolved) || !/^[\w<>=!~.,*+]*$/.test(specifier))
      throw new MalformedReply(`the requirement "${line.slice(0, 80)}" is not a well-known package on PyPI`);
    lines.set(resolved, resolved + specifier);
  }
  const needs = await findNeeds([code], { home: '.', files: [], mapping: {} });
  // These also include names in a `pip install` within the code, so they are checked against the list too.
  for (const name of needs.packages.map(canonicalName))
    if (known.has(name) && !lines.has(name)) lines.set(name, name);
  return [...lines.values()].sort();
}
