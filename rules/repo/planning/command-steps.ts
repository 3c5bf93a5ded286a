// Makes steps from the shell commands in documents, with the output that the documents show for them.

import { posix } from 'node:path';
import type { LeftOut, PlanStep } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import type { Document } from './documents.js';
import { codeBlocks, isShownOutput, textOf } from './readme-blocks.js';
import { commandsInProse, type ReadmeCommand, readmeCommands } from './readme-commands.js';
import { hasPlaceholder, isSetUp, programsIn, runsTests, shellWords } from './shell-commands.js';

export interface FoundSteps {
  readonly steps: readonly PlanStep[];
  readonly leftOut: readonly LeftOut[];
}

const MAX_STEPS = 10;
const RUNNER =
  /^(i?python[\d.]*|bash|sh|make|py\.?test|nosetests|Rscript|julia|torchrun|snakemake|\.\/[\w./-]+)$/;
const OUTPUT_FLAG = /^(>>?|-o|--out(put)?([_-]?(file|dir|path))?|--save([_-]?(dir|path))?)$/;
const OPENS_A_PROGRAM =
  /^i?python[\d.]*( +(notebook|qtconsole|--pylab|-m (notebook|jupyter\w*|http\.server|SimpleHTTPServer))\b.*)?$/;

/** `installed` are the programs of the repository's own package. */
export function commandSteps(
  documents: readonly Document[],
  source: SourceFiles,
  installed: ReadonlyMap<string, string>,
): FoundSteps {
  const steps: PlanStep[] = [];
  const leftOut: LeftOut[] = [];
  const made = new Set<string>();
  for (const document of documents) {
    const runnable = placedCommands(document, source).filter(({ command }) => {
      const runs = programsIn(command).some((program) => RUNNER.test(program) || installed.has(program));
      return runs && shellWords(command)[1] !== '=' && !isSetUp(command) && !OPENS_A_PROGRAM.test(command);
    });
    const shown = shownOutputs(document, runnable);
    for (const [at, { command, line, folder, output }] of runnable.entries()) {
      if (steps.some((step) => step.commands[0] === command && step.working_dir === folder)) continue;
      const words = shellWords(command).flatMap((word) => (word.startsWith('--') ? word.split('=') : word));
      const within = (path: string): string => posix.join(folder, path).replace(/\/$/, '');
      const outputs = words.filter(
        (word, index) =>
          OUTPUT_FLAG.test(words[index - 1] ?? '') &&
          !/^[/~]|^\.\.\//.test(word.startsWith('.') ? within(word) : word),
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
        [hasPlaceholder(command.replace(/"[^"]*"|'[^']*'/g, '""')), 'it has a placeholder'],
        [words.some((word) => /^(--help|-h|--version)$/.test(word)), 'it only prints help'],
        [/^docs?$/.test(folder) || /^make .*\b(html|docs?)\b/.test(command), 'it builds the documentation'],
        [userFile, `it reads ${userFile}, which the reader is to supply`],
        [steps.length >= MAX_STEPS, `only the first ${MAX_STEPS} are taken`],
      ];
      const reason = reasonsToSkip.find(([applies]) => applies)?.[1];
      if (reason) leftOut.push({ command, reason });
      if (reason) continue;
      for (const path of outputs) made.add(within(path));
      const stated = [output, ...(shown[at] ?? [])].join('\n').trim();
      steps.push({
        id: `${document === source.readme ? 'readme' : document.path}-${line}`,
        description: `${document.path}, line ${line}`,
        kind: runsTests(command) ? 'tests' : 'command',
        working_dir: folder,
        commands: [command],
        document: document.path,
        ...(stated && { stated_output: stated }),
        expected_artifacts: outputs.map(within),
      });
    }
  }
  return { steps, leftOut };
}

/** The folder in which a document's reader stands. Guides and a README under docs/ or .github/ speak of the root. */
export function homeOf({ path }: Document, { readme }: SourceFiles): string {
  return path === readme?.path || /^docs?\//.test(path) ? '.' : posix.dirname(path);
}

/** Each command with the folder to run it in: the one that its block changed to, unless its script is elsewhere. */
function placedCommands(document: Document, source: SourceFiles): (ReadmeCommand & { folder: string })[] {
  const inBlocks = readmeCommands(document.text, document.path);
  const blockLines = new Set(inBlocks.map(({ line }) => line));
  const inProse = commandsInProse(document.text).filter(
    ({ line, command }) => !blockLines.has(line) || !inBlocks.some((each) => each.command === command),
  );
  const cloning = new Set(
    inBlocks.flatMap(({ command, block }) => (command.startsWith('git clone') ? block : [])),
  );
  const isFolder = (path: string): boolean =>
    path === '.' || source.paths.some((each) => each.startsWith(`${path}/`));
  const home = homeOf(document, source);
  let [folder, earlier, block] = [home, home, Number.NaN];
  return [...inBlocks, ...inProse]
    .sort((a, b) => a.line - b.line)
    .map((each) => {
      if (each.block !== block) [folder, block] = [home, each.block];
      const [program, to = '', ...more] = shellWords(each.command);
      if (program === 'cd' && more.length === 0 && !cloning.has(block)) {
        const paths = [folder, earlier, '.'].map((from) => posix.join(from, to).replace(/\/$/, ''));
        folder = paths.find(isFolder) ?? folder;
        earlier = folder;
      }
      return { ...each, folder: folderOfScript(each.command, [folder, earlier, '.'], source) ?? folder };
    });
}

/** The first of the folders that has the command's script, or else the only other one that does. */
function folderOfScript(
  command: string,
  folders: readonly string[],
  { sizes, paths }: SourceFiles,
): string | undefined {
  const script = /(^|&&|;) *cd /.test(command)
    ? undefined
    : shellWords(command).find((word) => /^[\w./-]+\.(py|sh)$/.test(word));
  if (script === undefined) return undefined;
  const ending = `/${posix.normalize(script)}`;
  const [only, second] = paths.filter((path) => path.endsWith(ending));
  return (
    folders.find((folder) => sizes.has(posix.join(folder, script))) ??
    (second ? undefined : only?.slice(0, -ending.length))
  );
}

/** For each command, the blocks of output between it and the next. */
function shownOutputs({ text, path }: Document, commands: readonly ReadmeCommand[]): string[][] {
  const lines = text.split('\n');
  const shown = commands.map((): string[] => []);
  for (const block of commands.length > 0 ? codeBlocks(text, path) : []) {
    const [first = 0, last = 0] = [block.lines[0]?.line, block.lines.at(-1)?.line];
    const at = commands.findLastIndex(({ line }) => line <= last);
    if ((commands[at]?.line ?? first) < first && isShownOutput(block, lines)) shown[at]?.push(textOf(block));
  }
  return shown;
}
