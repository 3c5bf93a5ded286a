// The files that a step is given, and where each one goes in its folder.

import { relative, resolve as resolvePath } from 'node:path';
import type { GatheredItem } from '../../api/rule.js';
import { isList } from '../../api/value.js';
import type { Where } from '../../errors.js';
import { PipelineError } from '../../errors.js';
import { type Resolver, renderText, soleLookup, textOf } from '../../pipeline/expressions/template.js';
import {
  escapeGlob,
  expandHome,
  isGlob,
  join,
  leavesFolder,
  matcher,
  splitGlob,
  unescapeGlob,
} from '../../pipeline/glob.js';
import type { Gather, Input, Reference, Target, VersionedInput } from '../../pipeline/model.js';
import { digestOf, type FileEntry } from '../../store/digest.js';
import { statIfAny } from '../../store/disk/signature.js';
import { bytewise } from '../../text/order.js';
import type { DataFiles } from '../sources/data-files.js';
import type { DataPlace } from '../sources/data-scan.js';
import { isLenient, type SourceFinders } from '../sources/source-finder.js';
import { type Group, itemOf, parentFor, type Step } from '../step.js';
import {
  missingUpstreamFile,
  type Picked,
  patternOf,
  pick,
  prefixLength,
  producerOfItem,
} from '../stored/upstream-files.js';

export interface StepInputFile {
  /** In the step's folder. One that ends in `/` is an empty folder. */
  readonly path: string;
  /** Below the folder or glob that the input names. */
  readonly name: string;
  /** A file of the user's, the step that made it, or text that cmbuild wrote, perhaps from part of such a file. */
  readonly origin:
    | string
    | Step
    | { readonly text: string; readonly from?: StepInputFile['origin'] }
    | undefined;
  /** Its content. A source's is filled in once it is known to be needed. */
  entry: FileEntry | undefined;
}

export interface StepInput {
  /** In bytewise order of their paths. */
  readonly files: readonly StepInputFile[];
  /** What `${{ in.NAME }}` gives. */
  readonly value: string | readonly string[];
  readonly namesOnly?: boolean;
  /** Set if the files are the whole of a source folder. `folders` are its subfolders. */
  readonly whole?: { readonly base: string; readonly folders: readonly string[] } | undefined;
  /** For data that is named by its version: where it is. It has no files, and is linked to at `value`. */
  readonly linked?: DataPlace;
  /** That data's files, once the step is about to run. The user's own command gets a file or folder without a list. */
  readonly data?: DataFiles;
  /** For a gather. */
  readonly members?: readonly Member[];
  /** Cached here by `listingOf`, so that an input which many steps share is listed once. */
  listing?: { readonly short: string; readonly full: string } | undefined;
  /** Set while its sources are being hashed, for other steps to wait on. */
  hashing?: Promise<void> | undefined;
}

export interface Member extends Omit<GatheredItem, 'files' | 'prices'> {
  readonly step: Step;
  readonly path: string | null;
  readonly files: readonly StepInputFile[];
}

/** The sources of an editable package: their path, or only the listing that the lock has of them. */
export type EditableSource = { readonly path: string } | { readonly listing: string };

const NOTHING: StepInput = { files: [], value: [] };

export class Inputs {
  private readonly shared = new Map<string, StepInput>();
  private readonly gathered = new WeakMap<Group, Map<string, StepInput>>();
  private readonly indexes = new WeakMap<StepInput, StepInput>();

  constructor(readonly finders: SourceFinders) {}

  resolve(step: Step, input: Input, resolve: Resolver): StepInput {
    const without = input.without.map((template) => renderText(template, resolve, escapeGlob));
    let { list } = input;
    const parts = input.parts.flatMap((part) => {
      const lookup = part.target ? undefined : soleLookup(part.path);
      const paths = lookup && resolve(lookup);
      if (isList(paths)) {
        list = true;
        return paths.map((path) => this.source(step.target, input, part, escapeGlob(textOf(path)), without));
      }
      const pattern = patternOf(part, resolve);
      const producer = part.target ? parentFor(step, part.target) : producerOfItem(part, step.values);
      return producer
        ? this.made(input, part, pattern, without, producer)
        : this.source(step.target, input, part, pattern, without);
    });
    const [only] = parts;
    if (only && !list) return only;
    const files = parts.flatMap((part) => part.files).sort((a, b) => bytewise(a.path, b.path));
    const distinct = files.filter((file, index) => {
      const before = files[index - 1];
      if (before?.path !== file.path || before.origin === file.origin) return before?.path !== file.path;
      throw new PipelineError([
        {
          message: `two files of the input "${input.name}" would both be at ${file.path}`,
          fix: 'Give them separate inputs.',
          place: input.parts[0]?.where(),
        },
      ]);
    });
    return {
      files: distinct,
      value: [...new Set(parts.flatMap((part) => part.value))],
      namesOnly: input.namesOnly,
    };
  }

  /** `plain` is the same input as `resolve` gave it. */
  versioned({ name, path }: VersionedInput, plain: StepInput | undefined, resolve: Resolver): StepInput {
    const absolute = (written: string): string => resolvePath(this.finders.build.project.root, written);
    const exists = (written: string): boolean => !!statIfAny(absolute(written));
    const written = expandHome(renderText(path, resolve));
    const glob = expandHome(renderText(path, resolve, escapeGlob));
    const { fixed, rest } =
      isGlob(glob) && !exists(written) ? splitGlob(glob, exists) : { fixed: written, rest: undefined };
    const linked = { path: absolute(fixed), pattern: rest };
    return { files: [], value: `in/${name}`, namesOnly: plain?.namesOnly, linked };
  }

  /** The sources of an editable package, or what the lock says of those that are not here. */
  editable(reader: Target, name: string, source: EditableSource, where: Where): StepInput {
    if ('listing' in source) return { ...NOTHING, listing: { short: source.listing, full: source.listing } };
    const part = { target: undefined, path: [], optional: false, where };
    return this.source(
      reader,
      { name, parts: [part], without: [], list: false, namesOnly: false },
      part,
      escapeGlob(source.path),
      [],
    );
  }

  gather(step: Step, { name, from }: Gather, group: Group, resolve: Resolver): StepInput {
    const pattern = patternOf(from, resolve);
    const byPattern = this.gathered.get(group) ?? new Map<string, StepInput>();
    this.gathered.set(group, byPattern);
    const known = byPattern.get(pattern);
    if (known) return known;

    const values: string[] = [];
    const members = group.steps.map((producer): Member => {
      const { files: result, status: ending } = producer.outcome ?? {};
      const folder = join(`in/${name}`, producer.item);
      const picked = result && pick(producer, pattern);
      if (picked?.files.length === 0 && pattern !== '' && !from.optional)
        throw missingUpstreamFile(producer, pattern, from);
      const given =
        picked && (picked.files.length > 0 || pattern === '') ? place(picked, folder, producer) : NOTHING;
      for (const path of [given.value].flat()) values.push(path);
      return {
        step: producer,
        item: producer.item,
        get dimensions() {
          return Object.fromEntries(
            producer.target.dimensions.map((each) => [
              each.name,
              itemOf(producer.values, each, step.target.where)?.name ?? '',
            ]),
          );
        },
        status: ending === 'omitted' || ending === 'failed' || ending === 'blocked' ? ending : 'ok',
        path: given === NOTHING ? null : typeof given.value === 'string' ? given.value : folder,
        files: given.files,
      };
    });
    const given = { files: members.flatMap((member) => member.files), value: values, members };
    byPattern.set(pattern, given);
    return given;
  }

  /** The JSON Lines file that describes a gather. */
  index(name: string, gather: StepInput): StepInput {
    let index = this.indexes.get(gather);
    if (!index) {
      const lines = (gather.members ?? []).map(
        ({ item, dimensions, status, path }) => `${JSON.stringify({ item, dimensions, status, path })}\n`,
      );
      index = writtenInput(`${name}.jsonl`, lines.join(''));
      this.indexes.set(gather, index);
    }
    return index;
  }

  private made(
    input: Input,
    part: Reference,
    pattern: string,
    without: readonly string[],
    producer: Step,
  ): StepInput {
    if (!producer.outcome?.files) return NOTHING;
    const picked = pick(producer, pattern);
    if (picked.files.length === 0 && pattern !== '') {
      if (part.optional) return NOTHING;
      throw missingUpstreamFile(producer, pattern, part);
    }
    const files =
      without.length === 0
        ? picked.files
        : picked.files.filter(
            (file) =>
              !without.some((each) => matcher(each.includes('/') ? each : `**/${each}`, true)(file.path)),
          );
    const given = place(files === picked.files ? picked : { ...picked, files }, `in/${input.name}`, producer);
    return input.namesOnly ? { ...given, namesOnly: true } : given;
  }

  private source(
    reader: Target,
    input: Input,
    part: Reference,
    pattern: string,
    without: readonly string[],
  ): StepInput {
    const finder = this.finders.for(reader);
    const lenient = isLenient(reader, input);
    const search = { lenient, reader: reader.name, isInput: !lenient };
    const { kind, base, names, whole } = finder.find(pattern, without, part.where, search);
    if (kind === 'absent' || (kind === 'glob' && names.length === 0)) {
      if (part.optional) return NOTHING;
      throw finder.nothingAt(pattern, part.where);
    }
    const seenBy = finder === this.finders.for(undefined) ? '' : reader.name;
    const sharedAs =
      kind === 'file'
        ? undefined
        : [seenBy, lenient, input.name, input.namesOnly, pattern, ...without].join('\0');
    const known = sharedAs === undefined ? undefined : this.shared.get(sharedAs);
    if (known) return known;

    const below = keptFolders(pattern, base, this.finders.build.project.root);
    const folder = below !== undefined || base.startsWith('/') ? join(`in/${input.name}`, below ?? '') : base;
    const files = names.map((name): StepInputFile => {
      const copy = finder.copyAt(join(base, name));
      return {
        path: join(folder, name),
        name: join(below ?? '', name),
        origin: copy?.step ?? join(base, name),
        entry: copy?.file,
      };
    });
    const paths = files.map((file) => asArgument(file.path));
    const given: StepInput = {
      files: kind === 'folder' && files.length === 0 && folder !== '' ? [emptyFolder(folder)] : files,
      value: kind === 'folder' ? asArgument(folder || '.') : kind === 'file' ? (paths[0] ?? []) : paths,
      namesOnly: input.namesOnly,
      whole: below ? undefined : whole && { base, folders: whole },
    };
    if (sharedAs !== undefined) this.shared.set(sharedAs, given);
    return given;
  }
}

/** An input of one file that cmbuild writes itself. */
export function writtenInput(name: string, text: string): StepInput {
  const path = `in/${name}`;
  const entry = { path, digest: digestOf(text), size: Buffer.byteLength(text), executable: false };
  return { files: [{ path, name, origin: { text }, entry }], value: path };
}

/** As in rsync, the folders after a `/./` are kept in the step's folder. Undefined without one. */
function keptFolders(pattern: string, base: string, root: string): string | undefined {
  const mark = pattern.indexOf('/./');
  if (mark < 0) return undefined;
  const from = expandHome(unescapeGlob(pattern.slice(0, mark + 1)));
  const below = relative(resolvePath(root, from), resolvePath(root, base));
  return leavesFolder(below) ? undefined : below;
}

function place(picked: Picked, folder: string, producer: Step): StepInput {
  const { kind, path, files } = picked;
  const skip = prefixLength(picked);
  const given = files.map(
    (entry): StepInputFile => ({
      path: `${folder}/${entry.path}`,
      name: entry.path.slice(skip),
      origin: producer,
      entry,
    }),
  );
  if (kind === 'glob') return { files: given, value: given.map((file) => file.path) };
  return { files: given.length > 0 ? given : [emptyFolder(join(folder, path))], value: join(folder, path) };
}

function emptyFolder(path: string): StepInputFile {
  return {
    path: `${path}/`,
    name: '',
    origin: undefined,
    entry: { path: `${path}/`, digest: '', size: 0, executable: false },
  };
}

/** A path that no command can take for an option. */
export function asArgument(path: string): string {
  return path.startsWith('-') ? `./${path}` : path;
}
