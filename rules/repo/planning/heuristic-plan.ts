// Makes a plan without a model, from the repository's dependency files, its README's commands and its tests.

import { posix } from 'node:path';
import { quoteIfNeeded } from '../../../src/index.js';
import type { Plan, PlanStep } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import { type PackageInfo, readPackageInfo } from './package-files.js';
import { type ReadmeCommand, readmeCommands } from './readme-commands.js';
import { shellWords } from './shell-commands.js';

const MAX_STEPS = 10;
const RUNNER = /^(python[\d.]*|bash|sh|make|pytest|Rscript|julia|torchrun|snakemake|\.\/[\w./-]+)$/;
const INSTALL = /^(sudo )?(python[\d.]* -m )?pip[\d.]* install /;
const DOWNLOAD = /^(wget|curl|unzip|tar|gunzip) /;
/** The plan has its own commands for these, so the README's are skipped. */
const REPLACED_BY_SET_UP =
  /^(sudo )?(python[\d.]* (setup\.py (install|develop|build)|-m (venv|virtualenv|pip)\b)|make (install|clean))/;
const PLACEHOLDER =
  /(?<!\$)\{[\w -]+\}|<[\w][\w ./|-]*>|\[[\w -]+\]|\.\.\.|path[/_-]to|\b(YOUR|your)[_-]|\$\{?[A-Z]|=[A-Z_]{4,}\b| [A-Z]+_[A-Z_]+( |$)/;
const OUTPUT_FLAG = /^(>>?|-o|--out(put)?([_-]?(file|dir|path))?|--save([_-]?(dir|path))?)$/;

export function heuristicPlan(source: SourceFiles): Plan {
  const readme = source.readme ? readmeCommands(source.readme.text, source.readme.path) : [];
  const packageInfo = readPackageInfo(source);
  const { steps, left_out } = readmeSteps(readme, source, packageInfo.programs);
  const setUp = setUpCommands(readme, source, packageInfo);
  const tests = source.paths.filter(
    (path) =>
      /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/.test(path) &&
      /^[ \t]*(async )?def test/m.test(source.texts.get(path) ?? ''),
  );
  const usesPytest = steps.some(({ commands }) => commands.some((command) => /\bpytest\b/.test(command)));
  if (tests.length > 0 && !usesPytest) {
    const explicitPaths = tests.every((path) => /(^|\/)tests?\.py$/.test(path)) ? tests : [];
    const commands = [
      ['python -m pytest -q', ...explicitPaths.map((path) => quoteIfNeeded(`./${path}`))].join(' '),
    ];
    steps.push({ id: 'tests', description: 'Its tests', working_dir: '.', commands, expected_artifacts: [] });
  }
  if (tests.length > 0 || usesPytest) setUp.push('pip install pytest');
  const python = pythonVersion(readme, source);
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

function pythonVersion(readme: readonly ReadmeCommand[], { texts }: SourceFiles): string | undefined {
  const created = readme.flatMap(({ command }) =>
    /^(conda|mamba|micromamba) create/.test(command) ? command : [],
  );
  const declarations = [
    `python=${texts.get('.python-version')}`,
    texts.get('environment.yml') ?? texts.get('environment.yaml'),
    ...created,
  ];
  return /\bpython ?==? ?(3\.(?:[6-9]|1\d))\b/.exec(declarations.join('\n'))?.[1];
}

function setUpCommands(
  readme: readonly ReadmeCommand[],
  { sizes, texts }: SourceFiles,
  { isPackage, testExtra }: PackageInfo,
): string[] {
  const lists = [...texts.keys()].filter((path) =>
    /^(requirements([_-](tests?|testing|dev))?|(test|dev)[_-]requirements)\.txt$/.test(path),
  );
  const conda = ['environment.yml', 'environment.yaml'].find((path) => sizes.has(path));
  const fromFiles = [
    ...(conda && !sizes.has('requirements.txt') && !isPackage
      ? [`conda env create --yes --name repository --file ${conda} && conda activate repository`]
      : []),
    ...lists.map((path) => `pip install -r ${path}`),
    ...(isPackage ? [`pip install -e ${quoteIfNeeded(testExtra ? `.[${testExtra}]` : '.')}`] : []),
  ];
  const complete = readme.map(({ command }) => command).filter((command) => !PLACEHOLDER.test(command));
  const installs = fromFiles.length > 0 ? [] : complete.filter((command) => INSTALL.test(command));
  return [
    ...new Set([
      ...fromFiles,
      ...installs.map((command) => command.replace(INSTALL, 'pip install ')),
      ...dataDownloads(complete),
    ]),
  ];
}

/** Skips commands that download or unpack an archive of the repository itself. */
function dataDownloads(commands: readonly string[]): string[] {
  const source = /\/(?:archive|zipball|tarball)\/(?:\S*\/)?([^\s/]+)/;
  const copies = [...new Set(commands.flatMap((command) => source.exec(command)?.[1] ?? []))];
  return commands.filter(
    (command) => DOWNLOAD.test(command) && !copies.some((name) => command.includes(name)),
  );
}

function readmeSteps(
  readme: readonly ReadmeCommand[],
  source: SourceFiles,
  installed: ReadonlySet<string>,
): { steps: PlanStep[]; left_out: NonNullable<Plan['left_out']> } {
  const steps: PlanStep[] = [];
  const leftOut: { command: string; reason: string }[] = [];
  const made = new Set<string>();
  const isFolder = (path: string): boolean => source.paths.some((each) => each.startsWith(`${path}/`));
  const cloning = new Set(
    readme.flatMap(({ command, block }) => (command.startsWith('git clone') ? block : [])),
  );
  let [folder, block] = ['.', -1];
  for (const { command, line, block: own } of readme) {
    if (own !== block) [folder, block] = ['.', own];
    const words = shellWords(command).flatMap((word) => (word.startsWith('--') ? word.split('=') : word));
    const within = (path: string): string => posix.join(folder, path).replace(/\/$/, '');
    if (words[0] === 'cd' && words.length === 2 && isFolder(within(words[1] ?? '')) && !cloning.has(own))
      folder = within(words[1] ?? '');
    const programs = command
      .split(/\||&&/)
      .map((part) => shellWords(part).find((word) => !/^\w+=/.test(word)) ?? '');
    const runs = programs.some((program) => RUNNER.test(program) || installed.has(program));
    if (
      !runs ||
      words[1] === '=' ||
      REPLACED_BY_SET_UP.test(command) ||
      INSTALL.test(command) ||
      DOWNLOAD.test(command)
    )
      continue;
    if (steps.some(({ commands }) => commands[0] === command) || /^python[\d.]*$/.test(command)) continue;

    const outputs = words.filter(
      (_word, at) => OUTPUT_FLAG.test(words[at - 1] ?? '') && !words[at]?.startsWith('/'),
    );
    // A missing script, or a missing path with a folder in it, is the repository's fault. A missing bare file
    // name, such as data.csv, is taken as a file that the reader must supply.
    const userFile = words
      .slice(1)
      .find(
        (word, before) =>
          /^[A-Za-z][\w-]*\.(?!py$|sh$)[a-z]{2,5}$/.test(word) &&
          words[before] !== '-m' &&
          !outputs.includes(word) &&
          !source.sizes.has(within(word)) &&
          !made.has(within(word)),
      );
    const reasonsToSkip: [applies: unknown, reason: string][] = [
      [PLACEHOLDER.test(command.replace(/"[^"]*"|'[^']*'/g, '""')), 'it has a placeholder'],
      [words.includes('--help') || words.includes('-h'), 'it only prints help'],
      [/^docs?$/.test(folder) || /^make .*\b(html|docs?)\b/.test(command), 'it builds the documentation'],
      [userFile, `it reads ${userFile}, which the reader is to supply`],
      [steps.length >= MAX_STEPS, `only the first ${MAX_STEPS} are taken`],
    ];
    const reason = reasonsToSkip.find(([applies]) => applies)?.[1];
    if (reason) leftOut.push({ command, reason });
    if (reason) continue;
    for (const path of outputs) made.add(within(path));
    const description = `${source.readme?.path}, line ${line}`;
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
