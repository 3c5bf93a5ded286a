// Detects and fixes silent changes (`drift` in settings and reports): code that still runs, but behaves
// differently now. A trial run wraps each candidate in a call to probe.py, which checks the actual values.

import type { Syntax } from '../../python/index.js';
import type { NotebookAge } from '../notebook-age.js';
import { modulesOf, type Project } from '../project.js';
import type { CatalogueEntry } from '../read-catalogue.js';
import type { Setup } from '../setup.js';
import { Code } from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import { moduleWrittenBy } from '../written-modules.js';
import type { Fix } from './fixer.js';
import { showsPython2 } from './python2/whole-modules.js';
import { catalogueWatches } from './watches/catalogue.js';
import { promotionWatches } from './watches/promotion.js';
import { divisionWatches, listWatches } from './watches/python2.js';
import { replacedBuiltinWatches } from './watches/replaced-builtins.js';
import { viewWatches } from './watches/views.js';
import type { WatchedCode } from './watches/watched-code.js';

export interface SilentChange {
  /** The module that it is in, if it is not in the notebook. */
  readonly file?: string;
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly line: number;
  readonly code: string;
  readonly reason: string;
}

type Watch = WatchedCode & { readonly path: string | undefined };

export class SilentChangeDetector {
  /** The reasons of fixes that made the results worse. Their changes are neither fixed nor reported. */
  readonly rejected = new Set<string>();
  /** The reasons of fixes that led to an exception. Their changes are not fixed, but are reported. */
  readonly withheld = new Set<string>();
  private readonly ids = new Map<string, number>();
  private readonly seen = new Map<number, Set<string>>();
  private readonly python2Modules = new Set<string>();
  private watchesModules = true;
  private cached = new WeakMap<Code, Watch[]>();

  constructor(
    private entries: readonly CatalogueEntry[],
    private age: NotebookAge,
    private readonly project: Pick<Project, 'modules' | 'home'> = { modules: new Map(), home: '.' },
  ) {}

  /** The notebook, or its module at `path`, turned out to have the syntax of Python 2. */
  notePython2(path: string | undefined): void {
    if (path !== undefined) this.python2Modules.add(path);
    if (path === undefined || !this.age.python3) this.age = { ...this.age, python2: true };
    this.cached = new WeakMap();
  }

  /** An edit to a module, made now or by another notebook's repair, may show that it is from Python 2. */
  noteModuleEdit(path: string, reason: string): void {
    if (this.python2Modules.has(path) || !showsPython2(reason, this.entries)) return;
    this.python2Modules.add(path);
    this.cached = new WeakMap();
  }

  /** Other versions are installed now, which have other changes. */
  useEntries(entries: readonly CatalogueEntry[]): void {
    this.entries = entries;
    this.cached = new WeakMap();
  }

  isRefused(reason: string): boolean {
    return this.rejected.has(reason) || this.withheld.has(reason);
  }

  /** A module that another process imports cannot reach the probe. After that, modules are not watched. */
  isCauseOf(exception: string): boolean {
    if (!this.watchesModules || !exception.includes('__cmbuild__')) return false;
    this.watchesModules = false;
    this.cached = new WeakMap();
    return true;
  }

  /** Whether the code has a possible silent change that no trial has watched. */
  hasUnwatched(code: Code): boolean {
    return this.filesOf(code).some((file) =>
      this.findWatches(file).some((watch) => !this.ids.has(keyOf(watch))),
    );
  }

  /** Whether the code has a possible silent change that it may be too recent for. */
  hasUncertain(code: Code): boolean {
    return this.filesOf(code).some((file) => this.findWatches(file).some(({ isCertain }) => !isCertain));
  }

  /** The code's setup, with the probe in each module that may have a silent change. */
  instrumentedSetup(code: Code): Setup {
    const watched = modulesOf(this.project, code)
      .filter((module) => module.writtenBy === undefined && this.findWatches(module).length > 0)
      .map((module) => [module.path ?? '', this.instrumented(module, 0)] as const);
    return { ...code.setup, modules: new Map([...code.setup.modules, ...watched]) };
  }

  /** A cell's text with the probe in it. Its lines and statements stay where they are. */
  instrumented(code: Code, cell: number): string {
    const written = moduleWrittenBy(code, cell, this.project.home);
    if (written) return code.withModule(new Code([this.instrumented(written, 0)], written)).cells[cell] ?? '';
    const watches = this.findWatches(code).filter((watch) => watch.cell === cell);
    const idOf = (watch: Watch): number => {
      const id = this.ids.get(keyOf(watch)) ?? this.ids.size;
      this.ids.set(keyOf(watch), id);
      return id;
    };
    const edits = watches.map((watch) => watch.instrument(idOf(watch)));
    // Where wrappers share an end, the outer one opens first and closes last.
    const pairs = edits.flatMap((all) =>
      all.flatMap((edit, index) => (index % 2 === 0 ? [[edit, all[index + 1] ?? edit] as const] : [])),
    );
    pairs.sort(([a, aEnd], [b, bEnd]) => a.start - b.start || bEnd.end - aEnd.end);
    const all = [
      ...pairs.map(([, close]) => close).reverse(),
      ...pairs.map(([open]) => open),
      ...watches.flatMap((watch) => watch.replaceOperator?.(idOf(watch)) ?? []),
    ];
    return code.edited(all).cells[cell] ?? '';
  }

  record(observations: ReadonlyMap<number, readonly string[]>): void {
    for (const [id, kinds] of observations)
      this.seen.set(id, new Set([...(this.seen.get(id) ?? []), ...kinds]));
  }

  /**
   * Fixes one kind of silent change, wherever every observed value fitted it. `includeUncertain` also
   * fixes changes that the notebook may be too recent for.
   */
  nextFix(code: Code, includeUncertain: boolean, isWanted = (_reason: string) => true): Fix | undefined {
    for (const file of this.filesOf(code)) {
      const fix = this.nextFixIn(file, includeUncertain, isWanted);
      if (fix) return { ...fix, code: code.withModule(fix.code) };
    }
    return undefined;
  }

  private nextFixIn(
    code: Code,
    includeUncertain: boolean,
    isWanted: (reason: string) => boolean,
  ): Fix | undefined {
    const fixable = this.findWatches(code).filter((watch) => {
      if (this.isRefused(watch.reason) || !isWanted(watch.reason)) return false;
      const seen = this.seenAt(watch);
      const isShown = watch.fixesHarmless ? seen.size > 0 : seen.has('drift');
      return isShown && !seen.has('other') && (watch.isCertain || includeUncertain);
    });
    for (const reason of new Set(fixable.map((watch) => watch.reason))) {
      const pending = new PendingEdits(code);
      const chosen = fixable.filter((watch) => watch.reason === reason);
      for (const watch of chosen) watch.fix(pending, this.seenAt(watch));
      const fixed = pending.finish();
      if (fixed.cells.every((text, cell) => text === code.cells[cell])) continue;
      this.carryOver(code, fixed, reason);
      const entries = this.entries.filter((entry) => entry.reason === reason);
      return { code: fixed, reason, entries, isDoubtful: chosen.some(({ isCertain }) => !isCertain) };
    }
    return undefined;
  }

  /** The silent changes that were observed and have not been fixed. */
  remaining(code: Code): SilentChange[] {
    return this.filesOf(code)
      .flatMap((file) => this.findWatches(file))
      .filter((watch) => this.seenAt(watch).has('drift') && !this.rejected.has(watch.reason))
      .map(({ path, cell, node, reason }) => ({
        ...(path !== undefined && { file: path }),
        cell: cell + 1,
        line: node.line,
        code: node.text.split('\n')[0]?.slice(0, 200) ?? '',
        reason,
      }));
  }

  /** A fix changes the text of the watched code around it. What was observed there still holds. */
  private carryOver(code: Code, fixed: Code, fixedReason: string): void {
    const [before = [], after = []] = [code, fixed].map((each) => this.findWatches(each));
    for (const watch of after) {
      if (watch.reason === fixedReason || this.ids.has(keyOf(watch))) continue;
      const isAlike = ({ cell, reason }: WatchedCode): boolean =>
        cell === watch.cell && reason === watch.reason;
      const [old, fresh] = [before.filter(isAlike), after.filter(isAlike)];
      const earlier = old.length === fresh.length ? old[fresh.indexOf(watch)] : undefined;
      const seen = earlier && this.seenAt(earlier);
      if (!seen?.has('drift')) continue;
      this.seen.set(this.ids.size, new Set(seen));
      this.ids.set(keyOf(watch), this.ids.size);
    }
  }

  private seenAt(watch: Watch): ReadonlySet<string> {
    return this.seen.get(this.ids.get(keyOf(watch)) ?? -1) ?? new Set();
  }

  private filesOf(code: Code): Code[] {
    return [code, ...modulesOf(this.project, code)];
  }

  private findWatches(code: Code): Watch[] {
    const { path } = code;
    let watches = path === undefined || this.watchesModules ? this.cached.get(code) : [];
    if (!watches) {
      const age = { ...this.age, python2: this.age.python2 || this.python2Modules.has(path ?? '') };
      const all = [
        ...(age.python2 ? [...divisionWatches(code), ...listWatches(code)] : []),
        ...catalogueWatches(code, this.entries, age),
        ...viewWatches(code, age),
        ...promotionWatches(code, age),
        ...replacedBuiltinWatches(code, age),
      ];
      const text = code.cells.join('\n');
      watches = all
        .filter(({ node }) => !node.ancestors.some((above) => runsElsewhere(above, text)))
        .map((watch) => ({ ...watch, path }));
      this.cached.set(code, watches);
    }
    return watches;
  }
}

/** Identifies watched code across edits: the key survives fixes inside that code, and edits to other lines. */
function keyOf({ path, cell, node, reason }: Watch): string {
  // A module is one long cell, in which two functions may have the same text for different values.
  const within = node.ancestors.flatMap((above) =>
    path === undefined ? [] : (above.child('name')?.text ?? []),
  );
  return [
    path,
    ...within,
    cell,
    reason,
    node.text.replaceAll('//', '/').replace(/\blist\b|[()\s]/g, ''),
  ].join('\0');
}

/** A function that is compiled, as by numba, or sent to another process, cannot call the probe. */
function runsElsewhere(node: Syntax, notebook: string): boolean {
  if (node.type === 'decorated_definition')
    return /^@.*(jit|vectorize|function|script|delayed|remote|udf)/m.test(node.text);
  const name = node.type === 'function_definition' ? node.child('name')?.text : undefined;
  return name !== undefined && new RegExp(`\\b(n?jit|delayed|udf)\\(\\s*${name}\\b`).test(notebook);
}
