// Makes a plan without a model, from what the repository's documents, code and configuration say.

import type { Workspace } from '../../../src/index.js';
import { escapeRegExp } from '../../notebook/index.js';
import { knownPackages } from '../../python/index.js';
import type { LeftOut, Plan, PlanStep } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import { makeSteps, workflowSteps } from './automation-steps.js';
import { commandSteps, type FoundSteps } from './command-steps.js';
import { type Document, guidesOf, readmesOf } from './documents.js';
import { exampleSteps } from './example-steps.js';
import { notebookSteps, scriptSteps, testSteps } from './file-steps.js';
import { listedPackages, neededPackages } from './needed-packages.js';
import { type PackageInfo, readPackageInfo } from './package-files.js';
import { findSetUp, type SetUp } from './set-up.js';
import { doesWork, packagesInstalledBy } from './shell-commands.js';

export interface PlanOptions {
  /** The commit's date. */
  readonly date: string | null;
  /** How many notebooks, and how many scripts, are taken. */
  readonly files: number;
}

export async function heuristicPlan(
  workspace: Workspace,
  source: SourceFiles,
  { date, files }: PlanOptions,
): Promise<Plan> {
  const packageInfo = readPackageInfo(source);
  const { steps, leftOut } = await findSteps(source, packageInfo, files);
  const used = new Set([source.readme?.path, ...steps.map(({ document }) => document)]);
  const documents = [...readmesOf(source), ...guidesOf(source)].filter(({ path }) => used.has(path));
  const setUp = findSetUp(source, documents, steps, packageInfo);
  const packages = await unlistedPackages(workspace, source, { steps, setUp, documents, date });
  return {
    env: { ...(setUp.python && { python: setUp.python }), packages, setup_commands: setUp.commands },
    steps,
    source: 'repository',
    ...(steps.length === 0 && {
      reason:
        'it has no Python notebook, script or tests, and no command or example that runs as it is written',
    }),
    left_out: leftOut,
  };
}

/** What its authors wrote down for readers comes first. The later sources are used only where that is missing. */
async function findSteps(source: SourceFiles, { programs }: PackageInfo, files: number): Promise<FoundSteps> {
  const steps: PlanStep[] = [];
  const leftOut: LeftOut[] = [];
  const has = (...kinds: PlanStep['kind'][]): boolean => steps.some(({ kind }) => kinds.includes(kind));
  const take = (found: FoundSteps): void => {
    // Several commands for the tests are ways to run the same ones.
    for (const step of found.steps)
      if (step.kind === 'tests' ? !has('tests') : step.commands.length === 0 || step.commands.some(doesWork))
        steps.push(step);
    leftOut.push(...found.leftOut);
  };
  const readmes = readmesOf(source);
  for (const documents of [readmes, guidesOf(source)]) {
    if (has('command', 'examples')) break;
    take(commandSteps(documents, source, programs));
    take(await exampleSteps(documents, source));
  }
  take(notebookSteps(source, readmes, files));
  if (!has('command', 'notebook')) take(await scriptSteps(source, readmes, files, true));
  if (!steps.some(({ commands }) => commands.some((command) => /\bpy\.?test\b/.test(command))))
    steps.push(...testSteps(source));
  if (steps.length === 0) steps.push(...makeSteps(source));
  if (steps.length === 0) steps.push(...workflowSteps(source));
  if (steps.length === 0) take(await scriptSteps(source, readmes, files, false));
  return { steps, leftOut };
}

/**
 * What a reader would install by hand: the tools that run the steps, and the imports that the documents name. If no
 * file or command lists any package, that is all the imports.
 */
async function unlistedPackages(
  workspace: Workspace,
  source: SourceFiles,
  {
    steps,
    setUp,
    documents,
    date,
  }: { steps: readonly PlanStep[]; setUp: SetUp; documents: readonly Document[]; date: string | null },
): Promise<string[]> {
  if (steps.length === 0) return [];
  const { imported, tools } = await neededPackages(workspace, steps, source, date);
  const listed = [
    ...(await listedPackages(source, setUp.files)).map(({ name }) => name),
    ...packagesInstalledBy(setUp.commands),
  ];
  const prose = documents.map(({ text }) => text).join('\n');
  const isNamed = (name: string): boolean => {
    const modules = [...knownPackages().packages].flatMap(([module, own]) => (own === name ? module : []));
    return new RegExp(`\\b(${[name, ...modules].map(escapeRegExp).join('|')})\\b`, 'i').test(prose);
  };
  const listsNone = listed.length === 0 || /\banaconda\b/i.test(prose);
  const wanted = [
    ...tools,
    ...imported.filter((name) => !/^(pip|setuptools)$/.test(name) && (listsNone || isNamed(name))),
  ];
  return [...new Set(wanted)].filter((name) => tools.includes(name) || !listed.includes(name)).sort();
}
