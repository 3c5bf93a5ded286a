// Puts together the parts that serve one pass of a build. Each is given only the parts that it needs.

import type { Build } from './build-state.js';
import { Executor } from './execute/executor.js';
import { HostTools } from './keys/host-tools.js';
import { Copies } from './results/copy-to.js';
import { ResourceQueue } from './schedule/resource-queue.js';
import { DataSets } from './sources/data-sets.js';
import { SourceFinders } from './sources/source-finder.js';
import { StoredResults } from './stored/stored-results.js';

export interface Services {
  readonly build: Build;
  readonly results: StoredResults;
  readonly copies: Copies;
  readonly finders: SourceFinders;
  readonly dataSets: DataSets;
  readonly tools: HostTools;
  readonly queue: ResourceQueue;
  readonly executor: Executor;
  close(): Promise<void>;
}

export function createServices(build: Build): Services {
  const results = new StoredResults(build);
  const copies = new Copies(build, results.locked);
  const dataSets = new DataSets(build, results.locked);
  const tools = new HostTools(build);
  const executor = new Executor(build, results, dataSets, tools);
  return {
    build,
    results,
    copies,
    finders: new SourceFinders(build, copies),
    dataSets,
    tools,
    queue: new ResourceQueue(build.pipeline, build.project, build.options.jobs),
    executor,
    async close() {
      copies.close();
      dataSets.close();
      await executor.close();
    },
  };
}
