// The project around the notebook under repair: its files, and those of them that are modules.

import type { InputFile, RuleContext } from '../../src/index.js';
import { codeOf, isCode, type NotebookRunner, openNotebook, type RunSettings } from '../notebook/index.js';
import type { Installed } from './packages/installed-packages.js';
import type { PackageMoves } from './packages/package-moves.js';
import { Code } from './syntax/code.js';
import { writtenModules } from './written-modules.js';

export interface Project {
  readonly step: RuleContext<RunSettings>;
  /** By their paths in the folder that the kernel is given. */
  readonly files: ReadonlyMap<string, InputFile>;
  /** The notebook's folder among them. */
  readonly home: string;
  readonly isScript: boolean;
  /** The `.py` files that can be read, as they were saved. */
  readonly modules: ReadonlyMap<string, Code>;
  /** The code of the modules, scripts and notebooks among its files, as one text. */
  readonly allCode: string;
  /** When the code last ran, as YYYY-MM-DD, if that is known. */
  readonly date: string | undefined;
  /** Undefined if its packages cannot be changed. */
  readonly packages: PackageMoves | undefined;
  /** In the environment of the version that ran last. */
  installed: Installed;
}

/** A larger file is generated data, and too slow to search. */
const LARGEST_MODULE = 1024 * 1024;

export async function readProject(
  step: RuleContext<RunSettings>,
  runner: NotebookRunner,
  known: Pick<Project, 'date' | 'packages' | 'installed' | 'isScript'>,
): Promise<Project> {
  const files = new Map(step.files('files').map((file) => [runner.pathOf(file), file]));
  const modules = new Map<string, Code>();
  const texts: string[] = [];
  for (const [path, file] of files) {
    const reading = isCode(file) && (await openNotebook(file));
    if (!reading || !('notebook' in reading)) continue;
    const cells = codeOf(reading.notebook);
    texts.push(...cells);
    if (path.endsWith('.py') && file.size <= LARGEST_MODULE)
      modules.set(path, Code.ofModule(path, cells.join('')));
  }
  return { ...known, step, files, home: runner.home, modules, allCode: texts.join('\n') };
}

/** The last edited version of each saved module, so that it is parsed once. */
const edited = new WeakMap<Code, Code>();

/** The project's modules as this version of the notebook has them, and those that it writes. */
export function modulesOf(project: Pick<Project, 'modules' | 'home'>, code: Code): Code[] {
  const written = writtenModules(code, project.home);
  const others = [...project.modules].filter(([path]) => !written.some((each) => each.path === path));
  const current = others.map(([path, saved]) => {
    const text = code.setup.modules.get(path);
    if (text === undefined) return saved;
    const last = edited.get(saved);
    const module = last?.cells[0] === text ? last : Code.ofModule(path, text);
    edited.set(saved, module);
    return module;
  });
  return [...current, ...written];
}
