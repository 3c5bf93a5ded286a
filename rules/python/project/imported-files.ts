// The project's files that a Python program imports, directly or not. Where it is unsure, it takes a file too many.

import { posix } from 'node:path';
import type { Program, ProjectFiles } from '../../../src/index.js';
import { type References, referencesInNotebook, referencesInScript } from './code-references.js';
import { type Launch, launchesIn, type ShellScript } from './commands.js';

type Found = { isPython: boolean; readonly files: Set<string> };

export function importedFiles(
  { command, scripts = [], env }: Program,
  files: ProjectFiles,
): string[] | undefined {
  const found: Found = { isPython: false, files: new Set() };
  const searchPath = env.PYTHONPATH;
  if (command !== undefined) followCommand(command, { cwd: '.', searchPath }, files, found, new Set());
  // Jupyter starts a notebook in its own folder.
  for (const script of scripts)
    new Search(
      { cwd: posix.dirname(script), searchPath, scripts: [posix.basename(script)] },
      files,
      found,
    ).run();
  return found.isPython ? [...found.files] : undefined;
}

const asText = (text: string): string => text;

function followCommand(
  command: string,
  start: Omit<ShellScript, 'path'>,
  files: ProjectFiles,
  found: Found,
  followed: Set<string>,
): void {
  const { launches, shellScripts } = launchesIn(command, start);
  for (const launch of launches) new Search(launch, files, found).run();
  for (const { path: written, ...from } of shellScripts) {
    const path = posix.join(from.cwd, written);
    if (files.isDeclared(path) && followed.size < followed.add(path).size)
      followCommand(files.parsed(path, asText), from, files, found, followed);
  }
}

/** The imports of one Python process. */
class Search {
  /** The folders on its `sys.path`. */
  private readonly roots = new Set<string>();
  private readonly read = new Map<string, References>();

  constructor(
    private readonly launch: Launch,
    private readonly files: ProjectFiles,
    private readonly found: Found,
  ) {}

  run(): void {
    const { cwd, searchPath = '', scripts, module, code } = this.launch;
    this.found.isPython = true;
    if (scripts.length === 0 || module !== undefined) this.roots.add(cwd);
    // A script that the step is not given cannot run, and the step's failure says so.
    for (const path of scripts.map((script) => posix.join(cwd, script)))
      if (this.files.isDeclared(path)) this.addScript(path);
    for (const folder of searchPath.split(':').filter((each) => each !== '' && !each.startsWith('/')))
      this.roots.add(posix.join(cwd, folder));
    const inline = code ?? (module === undefined ? undefined : `import ${module}.__main__`);
    if (inline !== undefined) this.note(posix.join(cwd, '-'), referencesInScript(inline));
    // A file that is read later can add a folder in which an earlier import is found.
    for (let known = -1; known < this.roots.size; ) {
      known = this.roots.size;
      for (const [path, references] of this.read) this.follow(path, references);
    }
  }

  private addScript(path: string): void {
    this.roots.add(posix.dirname(path));
    this.add(path);
  }

  private add(path: string): void {
    if (this.read.has(path)) return;
    this.found.files.add(path);
    if (path.endsWith('.so')) return;
    const references = this.files.parsed(
      path,
      path.endsWith('.ipynb') ? referencesInNotebook : referencesInScript,
    );
    this.note(path, references);
    const cwd = posix.dirname(path);
    for (const command of references.commands)
      for (const { scripts, cwd: from } of launchesIn(command, { cwd, searchPath: undefined }).launches)
        for (const script of scripts) this.addIfFile(posix.join(from, script), true);
  }

  private note(path: string, references: References): void {
    this.read.set(path, references);
    const cwd = path.endsWith('.ipynb') ? posix.dirname(path) : this.launch.cwd;
    for (const folder of references.searchFolders)
      this.roots.add(posix.join(folder.fromFile ? path : cwd, folder.path));
  }

  private follow(path: string, { modules, wholePackages, scripts }: References): void {
    for (const name of modules) this.addModule(name, path);
    for (const folder of wholePackages.flatMap((name) => this.addModule(name, path)))
      for (const name of this.files.names(folder).filter((each) => !each.startsWith('.')))
        this.addIfFile(posix.join(folder, name.endsWith('.py') ? name : `${name}/__init__.py`));
    for (const script of scripts)
      for (const from of [this.launch.cwd, posix.dirname(path)])
        this.addIfFile(posix.join(from, script), true);
  }

  /** Adds a module and the packages above it. Gives its folders, if it is a package. */
  private addModule(name: string, importer: string): string[] {
    const level = name.length - name.replace(/^\.+/, '').length;
    let folders = level === 0 ? [...this.roots] : [posix.join(importer, '../'.repeat(level))];
    if (level > 0) this.addIfFile(posix.join(folders[0] ?? '', '__init__.py'));
    for (const [depth, part] of name.slice(level).split('.').filter(Boolean).entries())
      folders = folders.flatMap((folder) => {
        const path = posix.join(folder, part);
        const isFolder = this.files.kind(path) === 'folder';
        if (isFolder && this.addIfFile(`${path}/__init__.py`)) return path;
        if (this.addIfFile(`${path}.py`)) return [];
        if (!isFolder && depth + level > 0) this.addExtension(folder, part);
        return isFolder ? path : [];
      });
    return folders;
  }

  private addExtension(folder: string, name: string): void {
    for (const file of this.files.names(folder))
      if (file.startsWith(`${name}.`) && file.endsWith('.so')) this.addIfFile(posix.join(folder, file));
  }

  private addIfFile(path: string, isScript = false): boolean {
    const isFile = this.files.kind(path) === 'file';
    if (isFile && isScript) this.addScript(path);
    else if (isFile) this.add(path);
    return isFile;
  }
}
