// Telling what cmbuild keeps in a project's outputs/ and cache/ from what the user keeps there.

import { dirname } from 'node:path';
import type { Pipeline } from '../../pipeline/model.js';
import { namesIn } from '../../store/disk/files.js';
import { pipelineName, realPathOf } from '../../store/project.js';
import type { Sources } from '../../store/working-copy/sources.js';

const IN_A_WORKING_COPY = ['builds', 'index', 'jobs', 'kept', 'work'];
const IN_A_STORE =
  'answers blobs calls claims environments projects results running saved.tsv store.json'.split(' ');

/** Every path that it takes has had its links resolved. */
export class OwnFolders {
  readonly outputs: string;
  readonly cache: string;
  private readonly store: string;
  private built: ReadonlySet<string> | undefined;

  constructor(
    private readonly sources: Sources,
    private readonly pipeline: Pipeline,
  ) {
    const { project } = sources;
    this.outputs = realPathOf(project.outputs);
    this.cache = realPathOf(dirname(project.index));
    this.store = realPathOf(project.store);
  }

  /** The targets whose folders are in outputs/. Whoever asks then depends on more than its own part of the pipeline. */
  targets(): Pipeline['targets'] {
    this.sources.noteReader(pipelineName(this.sources.project));
    return this.pipeline.targets;
  }

  /** The target of this pipeline whose results are at or around the path. */
  targetAt(path: string): string | undefined {
    const name = path.startsWith(`${this.outputs}/`)
      ? path.slice(this.outputs.length + 1).split('/', 1)[0]
      : '';
    return name && this.targets().has(name) ? name : undefined;
  }

  /** Whether cmbuild keeps this entry of a folder. */
  isOwn(folder: string, name: string): boolean {
    if (folder === this.cache) {
      const isStore = this.store === folder || namesIn(folder).includes('store.json');
      return (
        name.startsWith('.') || IN_A_WORKING_COPY.includes(name) || (isStore && IN_A_STORE.includes(name))
      );
    }
    if (folder !== this.outputs) return `${folder}/${name}` === this.store && this.store !== this.cache;
    this.built ??= new Set(namesIn(`${this.sources.project.index}/targets`));
    return name.startsWith('.') || this.targets().has(name) || this.built.has(`${name}.log`);
  }
}
