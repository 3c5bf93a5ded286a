// A target that reads where another's `copy_to` writes needs that target.

import { resolve } from 'node:path';
import type { DirectedGraph } from 'graphology';
import { willCreateCycle } from 'graphology-dag';
import type { Value } from '../../api/value.js';
import { soleLookup, type Template } from '../expressions/template.js';
import { escapeGlob, expandHome, matcher } from '../glob.js';
import type { OwnCopy } from '../model.js';
import { ANY, destinationsOf, expansionsOf, type Lists, overlaps } from './copy-overlap.js';
import { constantText, type UnresolvedReference } from './references.js';
import type { UnresolvedTarget } from './unresolved-target.js';

export interface CopyDependencies {
  /** By the name of the target that writes them. */
  readonly writers: Map<string, { by: string[]; readonly reads: Template[] }>;
  readonly ownCopies: OwnCopy[];
}

interface Read {
  readonly written: Pick<UnresolvedReference, 'path' | 'where'>;
  readonly without: readonly Template[];
}

/** `graph` has an edge from each target to those that need it, and no cycle. The links are added to it. */
export function linkCopies(
  unresolvedTargets: ReadonlyMap<string, UnresolvedTarget>,
  graph: DirectedGraph,
  root: string,
): Map<string, CopyDependencies> {
  const lists = listsOf(unresolvedTargets);
  const copies = [...unresolvedTargets.values()].flatMap((writer) =>
    writer.copies.flatMap(({ from, to }) => {
      const [source = ''] = expansionsOf(from, new Map(), false);
      const paths = expansionsOf(to, lists, false).flatMap((form) => destinationsOf(source, form));
      return paths.map((path) => ({ writer: writer.name, to, path: resolve(root, path) }));
    }),
  );
  const links = new Map<string, CopyDependencies>();
  if (copies.length === 0) return links;

  const absolute = (pattern: string): string => resolve(escapeGlob(root), expandHome(pattern));
  const found = [...unresolvedTargets.values()].flatMap((reader) =>
    readsOf(reader).flatMap(({ written, without }) => {
      const patterns = expansionsOf(written.path, lists, true).map(absolute);
      const excluded = without
        .flatMap((template) => constantText(template) ?? [])
        .map((text) =>
          matcher(
            (text.includes('/') || !text.includes('*') ? absolute(text) : `**/${text}`).replace(/^\//, ''),
            true,
          ),
        );
      return copies
        .filter(({ path }) => patterns.some((pattern) => overlaps(pattern, path)))
        .filter(({ path }) => !excluded.some((matches) => matches(path.slice(1))))
        .map((copy) => ({
          ...copy,
          reader,
          written,
          isOwn: copy.writer === reader.name || willCreateCycle(graph, copy.writer, reader.name),
          isCertain: ![copy.path, ...patterns].some((text) => text.includes(ANY)),
        }));
    }),
  );
  for (const link of found.sort((a, b) => Number(b.isCertain) - Number(a.isCertain))) {
    const { writer, reader, written, path } = link;
    const own: CopyDependencies = links.get(reader.name) ?? { writers: new Map(), ownCopies: [] };
    links.set(reader.name, own);
    if (link.isOwn) own.ownCopies.push({ writer, path });
    else if (!willCreateCycle(graph, writer, reader.name)) {
      graph.mergeEdge(writer, reader.name);
      const shared = dimensionsIn(written.path).filter((name) => dimensionsIn(link.to).includes(name));
      const known = own.writers.get(writer) ?? { by: shared, reads: [] };
      known.by = known.by.filter((name) => shared.includes(name));
      known.reads.push(written.path);
      own.writers.set(writer, known);
    } else if (link.isCertain) {
      const shown = path.replace(`${root}/`, '');
      reader.templates.document.report(
        written.where,
        `"${reader.name}" reads ${shown}, where "${writer}" copies to, and "${writer}" reads what comes of "${reader.name}"`,
        `Leave it out of the input that does not need it, as in [FOLDER, "!${shown}"].`,
      );
    }
  }
  return links;
}

/** A path that is only an item is left out: the glob that gave the item is read too. */
function readsOf({ own, inputs, versioned, conditions, templates, path }: UnresolvedTarget): Read[] {
  const reads = [
    ...own.flatMap((each) =>
      'from' in each ? [{ written: each.from, without: 'without' in each ? each.without : [] }] : [],
    ),
    ...[...inputs.values()].flatMap((parts) => {
      const without = parts.filter(({ negated }) => negated).map((part) => part.path);
      return parts.filter(({ negated }) => !negated).map((written) => ({ written, without }));
    }),
    ...conditions.filter(({ isFile }) => isFile).map(({ from }) => ({ written: from, without: [] })),
  ].filter(({ written }) => written.targetName === undefined);
  const data = versioned.map((input) => ({
    written: { path: input.path, where: templates.document.where([...path, 'in', input.name]) },
    without: [],
  }));
  return [...reads, ...data].filter(({ written }) => {
    const lookup = soleLookup(written.path);
    const isList = own.some(({ name, kind }) => name === lookup?.name && kind === 'list');
    return !lookup || lookup.value !== undefined || (isList && lookup.fields.length === 0);
  });
}

function dimensionsIn(template: Template): string[] {
  return template.flatMap((part) => (typeof part === 'object' && part.scope === 'each' ? part.name : []));
}

function listsOf(unresolvedTargets: ReadonlyMap<string, UnresolvedTarget>): Lists {
  const all = [...unresolvedTargets.values()].flatMap(({ own }) => own);
  const lists = new Map<string, Value[]>();
  for (const each of all)
    if ('values' in each)
      lists.set(each.name, [...new Set([...(lists.get(each.name) ?? []), ...each.values])]);
  for (const each of all) if (!('values' in each)) lists.delete(each.name);
  return lists;
}
