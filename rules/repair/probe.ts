// Calls the functions of probe.py in the notebook's kernel. The notebook can alter the answers, so each is checked.

import type { Value } from '../../src/index.js';
import { isRecord } from '../../src/index.js';
import { objectsIn } from '../lib/json.js';
import type { CheckpointedKernel } from '../notebook/index.js';

/** To be loaded in this order. */
export const PROBE_FILES = [
  'probe.py',
  'fixers/watches/conditions.py',
  'fixers/watches/promotion.py',
  'fixers/watches/replaced_builtins.py',
  'derived/describe.py',
  'data/paths.py',
  'packages/library_failure.py',
].map((name) => new URL(name, import.meta.url));
/** In place of a frame's depth. */
export const NOTEBOOK_GLOBALS = -1;
const TIMEOUT_SECONDS = 120;

export interface Frame {
  /** The execution count of the code that it is in; undefined within a magic such as `%%time`. */
  readonly run: number | undefined;
  readonly line: number;
  /** How many `;` come before its statement on that line, if Python tells. */
  readonly semicolons: number | undefined;
  /** If it is not the notebook's: its file, from the notebook's folder. */
  readonly file: string | undefined;
  /** Names it to `isTrue` and the like. */
  readonly depth: number;
}

export interface RaisedError {
  /** Innermost first. */
  readonly frames: readonly Frame[];
  /** `Type: message`, and the same for each exception that led to it. */
  readonly message: string;
}

/** The names that a module outside the notebook failed to find, when it raised the last exception. */
export interface MissingNames {
  /** The module that looked for them. */
  readonly by: string;
  readonly names: readonly string[];
  /** The module that its import statement names, or ''. */
  readonly module: string;
}

/** Something that an installed library does not have: a name in a module, a class's member, or a parameter. */
export interface MissingFeature {
  readonly name: string;
  readonly kind: 'name' | 'member' | 'keyword';
  readonly keyword?: string | undefined;
}

export class Probe {
  constructor(private readonly kernel: CheckpointedKernel) {}

  /** The last exception, and then those that led to it. */
  async failure(): Promise<RaisedError[]> {
    const chain = objectsIn(await this.ask('failure'));
    return chain.map(({ frames }, at) => ({
      frames: objectsIn(frames).map(({ run, line, semicolons, file, depth }) => ({
        file: typeof file === 'string' ? file : undefined,
        run: typeof run === 'number' ? run : undefined,
        line: Number(line),
        semicolons: typeof semicolons === 'number' ? semicolons : undefined,
        depth: Number(depth),
      })),
      message: chain
        .slice(at)
        .map(({ said }) => String(said))
        .join('\n'),
    }));
  }

  async missingNames(): Promise<MissingNames | undefined> {
    const answer = await this.ask('wanted');
    const { by, names = [], module } = isRecord(answer) ? answer : {};
    const requester = dottedName(by);
    if (requester === undefined) return undefined;
    return {
      by: requester,
      names: [names].flat().flatMap((name) => dottedName(name) ?? []),
      module: dottedName(module) ?? '',
    };
  }

  /** The libraries that the last exception came through, innermost first, and a member or keyword that it missed. */
  async libraryFailure(): Promise<{ libraries: string[]; features: MissingFeature[] }> {
    const answer = await this.ask('library_failure');
    const { libraries = [], features } = isRecord(answer) ? answer : {};
    return {
      libraries: [libraries].flat().flatMap((name) => dottedName(name) ?? []),
      features: objectsIn(features).flatMap((feature): MissingFeature | [] => {
        const [name, keyword] = [dottedName(feature.name), dottedName(feature.keyword)];
        return name === undefined
          ? []
          : { name, keyword, kind: keyword === undefined ? 'member' : 'keyword' };
      }),
    };
  }

  /** `values` gives the code of each hole, which is evaluated in the frame at `depth`. */
  async isTrue(condition: string, values: Readonly<Record<string, string>>, depth: number): Promise<boolean> {
    const named = Object.entries(values).map(([hole, text]) => [`hole_${hole}`, text]);
    return (await this.ask('holds', withHoles(condition), Object.fromEntries(named), depth)) === true;
  }

  async keywords(callee: string, given: number, depth: number): Promise<string[]> {
    const names = [(await this.ask('keywords', callee, given, depth)) ?? []].flat().map(String);
    return names.length <= given && names.every((name) => /^\w+$/.test(name)) ? names : [];
  }

  /** The shortest start of a full name that does not exist; undefined if all of it does. */
  async firstMissingPart(name: string): Promise<string | undefined> {
    const answer = await this.ask('missing_part', name);
    return answer === null ? undefined : (dottedName(answer) ?? name);
  }

  async exists(name: string): Promise<boolean> {
    return (await this.firstMissingPart(name)) === undefined;
  }

  async search(name: string): Promise<string | undefined> {
    return dottedName(await this.ask('search', name));
  }

  async searchPrivate(name: string): Promise<string | undefined> {
    return dottedName(await this.ask('search_private', name));
  }

  /** What was observed at each piece of watched code that ran, by its id: `drift`, `harmless` or `other`. */
  async observations(): Promise<Map<number, string[]>> {
    const answer = await this.ask('sightings');
    return new Map(
      Object.entries(isRecord(answer) ? answer : {}).map(([id, seen]) => [
        Number(id),
        [seen].flat().map(String),
      ]),
    );
  }

  /** The answer is the notebook's to alter, so check it. */
  ask(question: string, ...given: Value[]): Promise<Value | undefined> {
    const code = `__cmbuild__.answer("${question}", __import__("json").loads(${JSON.stringify(JSON.stringify(given))}))`;
    return this.kernel.ask(code, TIMEOUT_SECONDS);
  }
}

/** Code that gives a module new text, in a kernel that may have loaded it. `path` is from the notebook's folder. */
export function moduleUpdate(path: string, text: string): string {
  return `__cmbuild__.update_module(*__import__("json").loads(${asciiJson(asciiJson([path, text]))}))`;
}

export function holdingFigures(holds: boolean): string {
  return `__cmbuild__.hold_figures(${holds ? 'True' : 'False'})`;
}

/** Python 2 reads only ASCII in a string literal as Python 3 does. */
function asciiJson(value: Value): string {
  return JSON.stringify(value).replace(
    /[^ -~]/g,
    (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Turns an entry's `when` into valid Python, by renaming each `$x` to `hole_x`. */
export function withHoles(condition: string): string {
  return condition.replace(/\$(?=[a-z])/g, 'hole_');
}

function dottedName(value: Value | undefined): string | undefined {
  return typeof value === 'string' && /^\w+(\.\w+)*$/.test(value) ? value : undefined;
}
