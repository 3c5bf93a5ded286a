// What the names of one release stand for, by following its imports and base classes. A module is parsed
// only when a name leads to it.

import type { Parser } from 'web-tree-sitter';
import type { Sources } from '../../../python/index.js';
import { type Definition, definition, lastPartOf, outlineOf, parentOf } from './outline.js';

const MAX_DEPTH = 12;

export class ReleaseApi {
  private readonly outlines = new Map<string, Definition>();
  /** A module's files: its stub, if it has one, and then its source. */
  private readonly files = new Map<string, { text: string; isPackage: boolean }[]>();
  private classModules: Map<string, string[]> | undefined;

  constructor(
    private readonly parser: Parser,
    readonly version: string,
    sources: Sources,
  ) {
    for (const path of Object.keys(sources).sort().reverse()) {
      const module = path.replace(/(\/__init__)?\.pyi?$/, '').replaceAll('/', '.');
      const file = { text: sources[path] ?? '', isPackage: /\/__init__\.pyi?$/.test(path) };
      this.files.set(module, [...(this.files.get(module) ?? []), file]);
    }
  }

  modulesMatching(pattern: RegExp): string[] {
    return [...this.files].flatMap(([name, files]) =>
      files.some(({ text }) => pattern.test(text)) ? name : [],
    );
  }

  module(name: string): Definition | undefined {
    if (!this.outlines.has(name)) {
      const all = (this.files.get(name) ?? []).map((file) =>
        outlineOf(this.parser, name, file.text, file.isPackage),
      );
      const source = all.at(-1);
      if (!source) return undefined;
      const members = new Map(all.flatMap((each) => [...each.members]));
      this.outlines.set(name, { ...source, members, bases: all.flatMap(({ bases }) => bases) });
    }
    return this.outlines.get(name);
  }

  /** What a full name stands for. An import that leads out of the sources, as to compiled code, is given as it is. */
  resolve(name: string, depth = 0): Definition | undefined {
    const parent = parentOf(name);
    if (parent === '') return this.module(name);
    if (depth > MAX_DEPTH) return undefined;
    const scope = this.module(parent) ?? this.resolve(parent, depth + 1);
    return scope && this.memberOf(scope, lastPartOf(name), depth + 1);
  }

  memberOf(scope: Definition, name: string, depth = 0): Definition | undefined {
    if (scope.kind === 'class') {
      const classes = this.withBases(scope, depth);
      return classes.find(({ members }) => members.has(name))?.members.get(name);
    }
    if (scope.kind !== 'module') return undefined;
    const full = `${scope.name}.${name}`;
    const own = scope.members.get(name);
    if (own?.kind === 'import')
      return (own.value === full ? this.module(full) : this.resolve(own.value, depth + 1)) ?? own;
    return own ?? this.module(full) ?? this.fromStars(scope, name, depth, new Set([scope.name]));
  }

  /** What a dotted name stands for in the code of a definition. */
  seenFrom({ module }: Definition, written: string, depth = 0): Definition | undefined {
    return /^\w+(\.\w+)*$/.test(written) ? this.resolve(`${module}.${written}`, depth) : undefined;
  }

  /** A class, and then the classes of this release that it derives from. */
  withBases(start: Definition, depth = 0): Definition[] {
    const all = new Set([start]);
    for (const each of all)
      for (const written of each.bases.flatMap((base) => base.match(/[\w.]+/g) ?? [])) {
        const base = this.seenFrom(each, written, depth + 1);
        if (base?.kind === 'class') all.add(base);
      }
    return [...all];
  }

  /** Classes move between private modules, so they are found by their own name. */
  classesNamed(name: string): Definition[] {
    if (!this.classModules) {
      this.classModules = new Map();
      for (const [module, files] of this.files)
        for (const [, each = ''] of files.flatMap(({ text }) => [...text.matchAll(/^class (\w+)/gm)]))
          this.classModules.set(each, [...(this.classModules.get(each) ?? []), module]);
    }
    return [...new Set(this.classModules.get(name))].flatMap(
      (module) => this.module(module)?.members.get(name) ?? [],
    );
  }

  /** The names by which users can import a definition, the shortest first. */
  publicNamesOf(found: Definition): string[] {
    if (found.kind === 'module') return [found.name].filter(isPublic);
    if (found.owner) return this.publicNamesOf(found.owner).map((owner) => `${owner}.${found.name}`);
    const names: string[] = [];
    for (let module = found.module; module !== ''; module = parentOf(module))
      if (this.resolve(`${module}.${found.name}`) === found) names.unshift(`${module}.${found.name}`);
    return names.filter(isPublic);
  }

  /** A name that a module's `__getattr__` or a class's methods provide: the lines around each mention of it. */
  dynamicMember(scope: Definition, name: string): Definition | undefined {
    const isLookedUp = scope.kind === 'module' && scope.members.has('__getattr__');
    if (!isLookedUp && scope.kind !== 'class') return undefined;
    const mention = new RegExp(isLookedUp ? `['"]${name}['"]` : `\\bself\\.${name} *=[^=]`);
    const lines = scope.text.split('\n');
    const text = lines
      .flatMap((line, at) => (mention.test(line) ? lines.slice(at, at + (isLookedUp ? 8 : 1)) : []))
      .join('\n');
    const owner = isLookedUp ? undefined : scope;
    return text === '' ? undefined : definition('value', name, scope.module, { text, owner });
  }

  private fromStars(
    scope: Definition,
    name: string,
    depth: number,
    seen: Set<string>,
  ): Definition | undefined {
    // A later import replaces the names of an earlier one.
    for (const each of depth > MAX_DEPTH ? [] : scope.bases.toReversed()) {
      const mayHave = this.files
        .get(each)
        ?.some(({ text }) => text.includes(name) || text.includes('import *'));
      const module = mayHave && !seen.has(each) ? this.module(each) : undefined;
      if (!module) continue;
      seen.add(each);
      const listed = module.members.get('__all__')?.value ?? '';
      const isHidden = /^[[(][^()]*[\])]$/.test(listed) && !/__all__\s*(\+=|\.)/.test(module.text);
      if (isHidden && !new RegExp(`['"]${name}['"]`).test(listed)) continue;
      const found = module.members.has(name)
        ? this.memberOf(module, name, depth + 1)
        : this.fromStars(module, name, depth, seen);
      if (found) return found;
    }
    return undefined;
  }
}

export function isPublic(name: string): boolean {
  return !/(^|\.)_/.test(name);
}
