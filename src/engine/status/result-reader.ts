// Reads a project's results and logs for the pages.

import type { ResultReader } from '../../pages/project-data.js';
import type { TargetEntry } from '../../pages/status-model.js';
import { readBlob } from '../../store/blobs.js';
import type { Project } from '../../store/project.js';
import { readResult } from '../../store/results.js';
import { Store } from '../../store/store.js';
import { hiddenInLogs } from '../credentials/redaction.js';
import { listChanges } from '../keys/explain.js';
import { Logs, readLog, redact } from '../stored/step-logs.js';

/** `download` gets a blob that only a remote cache holds. */
export function createResultReader(
  project: Project,
  download?: (digest: string, size: number) => Promise<unknown>,
): ResultReader {
  const store = new Store(project.store, false);
  const logs = new Logs(project);
  const known = new WeakMap<TargetEntry, string[]>();
  const hidden = (target: TargetEntry): string[] => {
    const values = known.get(target) ?? hiddenInLogs(project, target);
    known.set(target, values);
    return values;
  };
  return {
    result: (key) => readResult(store, key),
    changes: (before, after) => listChanges(before.fingerprint, after.fingerprint, store),
    async blob(digest, size) {
      const held = readBlob(store, digest);
      if (held || !download) return held;
      await download(digest, size);
      return readBlob(store, digest);
    },
    redact: (text, target) => redact(text, hidden(target)),
    attemptLog({ id, state }, target) {
      const path = state === 'running' ? logs.findLive(id) : `${logs.failureFolder(id)}/log`;
      return path === undefined ? Buffer.alloc(0) : readLog(path, () => hidden(target));
    },
  };
}
