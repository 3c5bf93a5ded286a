// A plan with no model, from the repository's dependency files, the commands in its README, and its tests.

import { posix } from 'node:path';
import { quoteIfNeeded } from '../../../src/index.js';
import type { Plan, PlanStep } from '../records.js';
import type { Snapshot } from '../source-archive.js';
import { commandsIn, type Shown } from './readme-commands.js';
import { wordsOf } from './shell-commands.js';

const MOST_STEPS = 10;
const RUNNER = /^(python[\d.]*|bash|sh|make|pytest|Rscript|julia|torchrun|snakemake|\.\/[\w./-]+)$/;
const INSTALL = /^(sudo )?(python[\d.]* -m )?pip[\d.]* install /;
const DOWNLOAD = /^(wget|curl|unzip|tar|gunzip) /;
/** The plan's own set-up takes the place of these. */
const OWN_SET_UP =
  /^(sudo )?(python[\d.]* (setup\.py (install|develop|build)|-m (venv|virtualenv|pip)\b)|make (install|clean))/;
const PLACEHOLDER =
  /(?<!\$)\{[\w -]+\}|<[\w][\w ./|-]*>|\[[\w -]+\]|\.\.\.|path[/_-]to|\b(YOUR|your)[_-]|\$\{?[A-Z]|=[A-Z_]{4,}\b| [A-Z]+_[A-Z_]+( |$)/;
const WRITES = /^(>>?|-o|--out(put)?([_-]?(file|dir|path))?|--save([_-]?(dir|path))?)$/;

export function drawPlan(snapshot: Snapshot): Plan {
  const shown = commandsIn(snapshot.readme?.text ?? '');
  const { steps, left_out } = stepsOf(shown, snapshot);
  const setUp = setUpOf(shown, snapshot);
  const tests = snapshot.paths.filter(
    (path) =>
      /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/.test(path) &&
      /^[ \t]*(async )?def test/m.test(snapshot.texts.get(path) ?? ''),
  );
  const usesPytest = steps.some(({ commands }) => commands.some((command) => /\bpytest\b/.test(command)));
  if (tests.length > 0 && !usesPytest) {
    const unusual = tests.every((path) => /(^|\/)tests?\.py$/.test(path)) ? tests : [];
    const commands = [
      ['python -m pytest -q', ...unusual.map((path) => quoteIfNeeded(`./${path}`))].join(' '),
    ];
    steps.push({ id: 'tests', description: 'Its tests', working_dir: '.', commands, expected_artifacts: [] });
  }
  if (tests.length > 0 || usesPytest) setUp.push('pip install pytest');
  const python = pythonOf(shown, snapshot);
  return {
    env: { ...(python && { python }), setup_commands: setUp },
    steps,
    source: 'repository',
    ...(steps.length === 0 && {
      reason: 'it has no tests, and its README has no command that runs as it is written',
    }),
    left_out,
  };
}

function pythonOf(shown: readonly Shown[], { texts }: Snapshot): string | undefined {
  const created = shown.flatMap(({ command }) =>
    /^(conda|mamba|micromamba) create/.test(command) ? command : [],
  );
  const said = [
    `python=${texts.get('.python-version')}`,
    texts.get('environment.yml') ?? texts.get('environment.yaml'),
    ...created,
  ];
  return /\bpython ?==? ?(3\.(?:[6-9]|1\d))\b/.exec(said.join('\n'))?.[1];
}

function setUpOf(shown: readonly Shown[], { sizes, texts }: Snapshot): string[] {
  const project = texts.get('pyproject.toml') ?? '';
  const isPackage = sizes.has('setup.py') || /^\[(project|tool\.poetry|build-system)\]/m.test(project);
  const extra = /^(tests?|testing) *= *\[/m.exec(
    /^\[project\.optional-dependencies\][\s\S]*?(?=^\[|$(?![\s\S]))/m.exec(project)?.[0] ?? '',
  )?.[1];
  const lists = [...texts.keys()].filter((path) =>
    /^(requirements([_-](tests?|testing|dev))?|(test|dev)[_-]requirements)\.txt$/.test(path),
  );
  const conda = ['environment.yml', 'environment.yaml'].find((path) => sizes.has(path));
  const fromFiles = [
    ...(conda && !sizes.has('requirements.txt') && !isPackage
      ? [`conda env create --yes --name repository --file ${conda} && conda activate repository`]
      : []),
    ...lists.map((path) => `pip install -r ${path}`),
    ...(isPackage ? [`pip install -e ${quoteIfNeeded(extra ? `.[${extra}]` : '.')}`] : []),
  ];
  const plain = shown.map(({ command }) => command).filter((command) => !PLACEHOLDER.test(command));
  const installs = fromFiles.length > 0 ? [] : plain.filter((command) => INSTALL.test(command));
  return [
    ...new Set([
      ...fromFiles,
      ...installs.map((command) => command.replace(INSTALL, 'pip install ')),
      ...downloadsIn(plain),
    ]),
  ];
}

/** An archive of the repository itself is no download, and nor is unpacking that. */
function downloadsIn(commands: readonly string[]): string[] {
  const source = /\/(?:archive|zipball|tarball)\/(?:\S*\/)?([^\s/]+)/;
  const copies = [...new Set(commands.flatMap((command) => source.exec(command)?.[1] ?? []))];
  return commands.filter(
    (command) => DOWNLOAD.test(command) && !copies.some((name) => command.includes(name)),
  );
}

/** The programs that installing it puts on the PATH. */
function scriptsOf({ texts, paths }: Snapshot): Set<string> {
  const settings = ['setup.py', 'setup.cfg', 'pyproject.toml']
    .map((path) => texts.get(path) ?? '')
    .join('\n');
  const declared = [...settings.matchAll(/(?<![\w.-])([\w.-]+) *= *["']?[\w.]+[:.]\w+/g)].map(
    ([, name = '']) => name,
  );
  return new Set([
    ...declared,
    ...paths.flatMap((path) => /^(?:bin|scripts)\/([\w-]+)$/.exec(path)?.[1] ?? []),
  ]);
}

function stepsOf(
  shown: readonly Shown[],
  snapshot: Snapshot,
): { steps: PlanStep[]; left_out: NonNullable<Plan['left_out']> } {
  const scripts = scriptsOf(snapshot);
  const steps: PlanStep[] = [];
  const leftOut: { command: string; reason: string }[] = [];
  const made = new Set<string>();
  const isFolder = (path: string): boolean => snapshot.paths.some((each) => each.startsWith(`${path}/`));
  const cloning = new Set(
    shown.flatMap(({ command, block }) => (command.startsWith('git clone') ? block : [])),
  );
  let [folder, block] = ['.', -1];
  for (const { command, line, block: own } of shown) {
    if (own !== block) [folder, block] = ['.', own];
    const words = wordsOf(command).flatMap((word) => (word.startsWith('--') ? word.split('=') : word));
    const within = (path: string): string => posix.join(folder, path).replace(/\/$/, '');
    if (words[0] === 'cd' && words.length === 2 && isFolder(within(words[1] ?? '')) && !cloning.has(own))
      folder = within(words[1] ?? '');
    const programs = command
      .split(/\||&&/)
      .map((part) => wordsOf(part).find((word) => !/^\w+=/.test(word)) ?? '');
    const runs = programs.some((program) => RUNNER.test(program) || scripts.has(program));
    if (
      !runs ||
      words[1] === '=' ||
      OWN_SET_UP.test(command) ||
      INSTALL.test(command) ||
      DOWNLOAD.test(command)
    )
      continue;
    if (steps.some(({ commands }) => commands[0] === command) || /^python[\d.]*$/.test(command)) continue;

    const outputs = words.filter(
      (_word, at) => WRITES.test(words[at - 1] ?? '') && !words[at]?.startsWith('/'),
    );
    // A script or a folder that is missing is the repository's fault. A bare name is the reader's own file.
    const supplied = words
      .slice(1)
      .find(
        (word, before) =>
          /^[A-Za-z][\w-]*\.(?!py$|sh$)[a-z]{2,5}$/.test(word) &&
          words[before] !== '-m' &&
          !outputs.includes(word) &&
          !snapshot.sizes.has(within(word)) &&
          !made.has(within(word)),
      );
    const objections: [unknown, string][] = [
      [PLACEHOLDER.test(command.replace(/"[^"]*"|'[^']*'/g, '""')), 'it has a placeholder'],
      [words.includes('--help') || words.includes('-h'), 'it only prints help'],
      [/^docs?$/.test(folder) || /^make .*\b(html|docs?)\b/.test(command), 'it builds the documentation'],
      [supplied, `it reads ${supplied}, which the reader is to supply`],
      [steps.length >= MOST_STEPS, `only the first ${MOST_STEPS} are taken`],
    ];
    const reason = objections.find(([holds]) => holds)?.[1];
    if (reason) leftOut.push({ command, reason });
    if (reason) continue;
    for (const path of outputs) made.add(within(path));
    const description = `${snapshot.readme?.path}, line ${line}`;
    steps.push({
      id: `readme-${line}`,
      description,
      working_dir: folder,
      commands: [command],
      expected_artifacts: outputs.map(within),
    });
  }
  return { steps, left_out: leftOut };
}
