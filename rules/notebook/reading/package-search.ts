// Looks for the packages of a notebook's imports that packages.yaml does not list.

import { posix } from 'node:path';
import type { InputFile, Workspace } from '../../../src/index.js';
import {
  declaredPackages,
  declaresPackages,
  type Evidence,
  knownPackages,
  PackageFinder,
} from '../../python/index.js';
import type { PackageSearch } from '../records.js';
import type { DateSource } from './last-run.js';
import { projectPathOf } from './referenced-files.js';

type Located = Pick<InputFile, 'path' | 'name' | 'size'>;

interface Known {
  readonly date: [day: string, source: DateSource] | undefined;
  readonly lists: readonly (Located & Pick<InputFile, 'text' | 'bytes'>)[];
  readonly source: Evidence['source'];
}

const LARGEST_LIST = 1024 * 1024;

/** The files that declare packages, in the notebook's folder or one above it. The nearest come first. */
export function packageListsOf<File extends Located>(notebook: Located, files: readonly File[]): File[] {
  const home = `/${posix.dirname(projectPathOf(notebook))}/`;
  const folderOf = (file: File): string =>
    posix.normalize(`/${posix.dirname(projectPathOf(file))}/`).replace(/\/binder\/$/, '/');
  // A list of requirements is more likely to have exact versions than a package's own description.
  const rank = (file: File): number => 2 * folderOf(file).length + Number(/\.(txt|ya?ml)$/.test(file.name));
  return files
    .filter(
      (file) => declaresPackages(file.name) && file.size <= LARGEST_LIST && home.startsWith(folderOf(file)),
    )
    .sort((a, b) => rank(b) - rank(a));
}

export async function searchPackages(
  workspace: Workspace,
  modules: readonly string[],
  { date, lists, source }: Known,
): Promise<PackageSearch> {
  const [day, daySource] = date ?? [];
  const texts = new Map<string, string>();
  for (const file of lists)
    texts.set(
      projectPathOf(file),
      await file.text().catch(async () => (await file.bytes()).toString('latin1')),
    );
  const declared = await declaredPackages(texts, (text) => workspace.log(text));
  const finder = new PackageFinder(workspace, { day, declared, source });
  const found: PackageSearch['found'][number][] = [];
  const notFound: [string, string][] = [];
  for (const module of modules) {
    const answer = await finder.find(module);
    if (typeof answer === 'string') {
      workspace.log(`no package is taken for "${module}": ${answer}`);
      notFound.push([module, answer]);
      continue;
    }
    workspace.log(`${answer.name} is taken for "${module}": ${answer.reason}`);
    const isCurrent = !knownPackages().moved.has(module) && (await finder.isUpToDate(answer, module));
    found.push({ module, ...answer, up_to_date: isCurrent });
  }
  return {
    date: day ?? null,
    date_source: daySource ?? null,
    declared,
    found,
    not_found: Object.fromEntries(notFound),
  };
}
