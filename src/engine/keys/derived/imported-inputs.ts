// The input that a step gets without listing it: the project's files that its programs import.

import { readFileSync } from 'node:fs';
import type { Language, Program, ProjectFiles } from '../../../api/language.js';
import { leavesFolder, normalisePath } from '../../../pipeline/glob.js';
import { absolute } from '../../../store/project.js';
import { decodeLossy } from '../../../text/decode.js';
import { bytewise } from '../../../text/order.js';
import type { Build } from '../../build-state.js';
import type { SourceFinders } from '../../sources/source-finder.js';
import type { Step } from '../../step.js';
import type { StepInput, StepInputFile } from '../inputs.js';

/** No input of a user's has a space in its name. */
export const IMPORTED = 'imported files';

export interface Imports {
  /** The languages of the step's programs. */
  readonly languages: readonly Language[];
  /** Undefined if the step is given all of them already. */
  readonly input: StepInput | undefined;
}

export class ImportedInputs {
  private readonly build: Build;
  private readonly parses = new Map<unknown, Map<string, unknown>>();
  /** By their paths, so that steps which import the same files share one listing. */
  private readonly shared = new Map<string, StepInput>();
  /** Programs that are in no file, by the paths that they are given. */
  private readonly texts = new Map<string, string>();
  private readonly origins = new WeakMap<StepInput, ReadonlyMap<string, string>>();

  constructor(
    private readonly finders: SourceFinders,
    private readonly languages: readonly Language[],
  ) {
    this.build = finders.build;
  }

  /** Like `find`, for a program that is not a file of the project, as if it were at `path`. */
  findInText(
    step: Step,
    { path, text }: { readonly path: string; readonly text: string },
    env: Program['env'],
    inputs: Readonly<Record<string, StepInput>>,
  ): Imports | undefined {
    this.texts.set(path, text);
    const own = { files: [{ path, name: path, origin: path, entry: undefined }], value: path };
    return this.find(step, { scripts: [path], env }, { ...inputs, [IMPORTED]: own });
  }

  /** `inputs` are those that the target lists. */
  find(step: Step, program: Program, inputs: Readonly<Record<string, StepInput>>): Imports | undefined {
    const { command, scripts = [] } = program;
    const likely = this.languages.filter((each) => scripts.length > 0 || each.mayRun(command ?? ''));
    // A stranger's script must not be able to choose files of the project for itself.
    if (likely.length === 0 || step.target.trusted === false) return undefined;
    const given = Object.values(inputs).flatMap((each) =>
      each.members || each.namesOnly ? [] : this.originsIn(each),
    );
    const files = this.filesFor(step, given);
    const found = likely.flatMap((language) => {
      const paths = language.importsOf(program, files);
      return paths ? { language, paths } : [];
    });
    const paths = [...new Set(found.flatMap(({ paths }) => paths))]
      .filter((path) => !given.some((each) => each.has(path)))
      .sort(bytewise);
    return { languages: found.map(({ language }) => language), input: this.inputOf(paths) };
  }

  /**
   * The paths that an input takes, each with the project's file that is there, or else empty. A file that is given at
   * another path, as those of an editable package are, takes its own path too.
   */
  private originsIn(given: StepInput): ReadonlyMap<string, string> {
    const known =
      this.origins.get(given) ??
      new Map(
        given.files.flatMap(({ path, origin }): [string, string][] =>
          typeof origin === 'string'
            ? [
                [origin, origin],
                [path, origin],
              ]
            : [[path, '']],
        ),
      );
    this.origins.set(given, known);
    return known;
  }

  private filesFor({ target }: Step, given: readonly ReadonlyMap<string, string>[]): ProjectFiles {
    const { sources } = this.build;
    const declared = (path: string): string | undefined => given.find((each) => each.has(path))?.get(path);
    const inProject = (written: string): string | undefined => {
      const path = normalisePath(written);
      const isOwn =
        /^(in|outputs|cache)(\/|$)/.test(path) || this.finders.for(target).laterWriter(path) !== undefined;
      return leavesFolder(path) || isOwn ? undefined : path;
    };
    return {
      isDeclared: (path) => !!declared(path),
      kind: (written) => {
        if (declared(written)) return 'file';
        const path = inProject(written);
        return path === undefined ? 'absent' : sources.kindOf(path);
      },
      names: (written) => {
        const path = inProject(written);
        return path === undefined ? [] : sources.list(path).map(({ name }) => name);
      },
      parsed: (path, parse) => this.parsed(declared(path) || path, parse),
    };
  }

  /** The file is an input of the step, so an edit to it needs no new plan, as one after `sources.read` would. */
  private parsed<T>(path: string, parse: (text: string) => T): T {
    const { sources, project } = this.build;
    const byPath = this.parses.get(parse) ?? new Map<string, unknown>();
    this.parses.set(parse, byPath);
    const text = this.texts.get(path);
    if (!byPath.has(path) && text !== undefined) byPath.set(path, parse(text));
    if (!byPath.has(path)) {
      const digest = sources.digest(path);
      const small = digest === undefined ? undefined : sources.readAsHashed(path, digest);
      byPath.set(path, parse(decodeLossy(small ?? readFileSync(absolute(project, path)))));
    }
    // It was stored just above, under this function.
    return byPath.get(path) as T;
  }

  private inputOf(paths: readonly string[]): StepInput | undefined {
    if (paths.length === 0) return undefined;
    const name = paths.join('\0');
    const input = this.shared.get(name) ?? {
      files: paths.map((path): StepInputFile => ({ path, name: path, origin: path, entry: undefined })),
      value: paths,
    };
    this.shared.set(name, input);
    return input;
  }
}
