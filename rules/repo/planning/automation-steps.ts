// Makes steps from a repository's Makefile and its CI workflows.

import { parse } from 'yaml';
import { isRecord } from '../../../src/index.js';
import type { PlanStep } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import { doesWork, hasPlaceholder, runsTests } from './shell-commands.js';

const MAX_STEPS = 3;
const WORKFLOW = /^(\.github\/workflows\/[^/]+|\.travis|\.gitlab-ci|\.circleci\/config)\.ya?ml$/;
const MAKE_TARGETS = [
  'reproduce',
  'demo',
  'example',
  'examples',
  'results',
  'figures',
  'all',
  'test',
  'check',
];
const RUNS_CODE =
  /^(python[\d.]* (?!-m (flake8|black|mypy|ruff|build|twine|pylint))|py\.?test\b|nosetests\b|make |bash |sh |\.\/)/;

/** The first of the usual targets, if the Makefile runs Python. */
export function makeSteps({ texts }: SourceFiles): PlanStep[] {
  const makefile = texts.get('Makefile') ?? '';
  const target = MAKE_TARGETS.find((name) => new RegExp(`^${name} *:(?!=)`, 'm').test(makefile));
  const runsPython = /^\t.*\b(python|pytest|nosetests|jupyter)/im.test(makefile);
  return target && runsPython ? [stepFor(`make-${target}`, 'Makefile', `make ${target}`)] : [];
}

export function workflowSteps({ paths, texts }: SourceFiles): PlanStep[] {
  const found = new Map<string, string>();
  for (const path of paths.filter((each) => WORKFLOW.test(each)))
    for (const command of scriptsIn(documentIn(texts.get(path) ?? '')).flatMap((script) =>
      script.replaceAll('\\\n', ' ').split('\n'),
    ))
      if (
        RUNS_CODE.test(command.trim()) &&
        doesWork(command) &&
        !hasPlaceholder(command) &&
        !/\$\{\{|\b(lint|docs?)\b/.test(command)
      )
        found.set(command.trim(), path);
  return [...found].slice(0, MAX_STEPS).map(([command, path], at) => stepFor(`ci-${at + 1}`, path, command));
}

function stepFor(id: string, path: string, command: string): PlanStep {
  const kind = runsTests(command) ? 'tests' : 'command';
  return { id, description: path, kind, working_dir: '.', commands: [command], expected_artifacts: [] };
}

/** An invalid workflow must not keep the repository from being scored. */
function documentIn(text: string): unknown {
  try {
    return JSON.parse(JSON.stringify(parse(text, { logLevel: 'error' }) ?? null));
  } catch {
    return undefined;
  }
}

/** The texts under the keys that hold commands, at any depth. */
function scriptsIn(node: unknown, isScript = false): string[] {
  if (typeof node === 'string') return isScript ? [node] : [];
  if (Array.isArray(node)) return node.flatMap((each) => scriptsIn(each, isScript));
  return Object.entries(isRecord(node) ? node : {}).flatMap(([key, value]) =>
    scriptsIn(value, /^(run|script|command)$/.test(key)),
  );
}
