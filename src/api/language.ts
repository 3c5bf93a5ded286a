// What a pack knows of a programming language: which files a program imports, and which it opens as it runs.

export interface Language {
  /** A quick test of whether a shell command may start a program in this language. */
  mayRun(command: string): boolean;
  /** The files that a program imports, directly or not. Undefined if nothing in this language is started. */
  importsOf(program: Program, files: ProjectFiles): readonly string[] | undefined;
  /** The source that a compiled file stands for. */
  sourceOf(path: string): string | undefined;
  /** The files that a module might be in, if a log says that it could not be imported. */
  missingModule(log: string): readonly string[];
  /** Whether a file is part of an installation of the language, and so none of the user's. */
  isInstalled(path: string): boolean;
  /**
   * The variables under which a program reports the files that it opens outside `folder`, given those that it would
   * have. It appends a line of JSON for each to `log`: an `OpenedFile`.
   */
  reportingVariables(variables: Variables, log: string, folder: string): Variables;
}

type Variables = Readonly<Record<string, string>>;

export interface Program {
  /** A shell command that starts in the step's folder. */
  readonly command?: string;
  /** Scripts that are run. */
  readonly scripts?: readonly string[];
  readonly env: Variables;
}

/** Paths are from the project's folder. */
export interface ProjectFiles {
  kind(path: string): 'file' | 'folder' | 'special' | 'absent';
  names(folder: string): readonly string[];
  /** Whether the step is given this file already. */
  isDeclared(path: string): boolean;
  /** What `parse` makes of a file's text. It is kept for the build, by the function and the file's content. */
  parsed<T>(path: string, parse: (text: string) => T): T;
}

export interface OpenedFile {
  readonly path: string;
  readonly written: boolean;
  /** Its time of modification when it was opened, in milliseconds. */
  readonly time: number;
}
