// The status poller's thread. It answers each message with the project's status, or undefined if that is unchanged.

import '../built-in-packs.js';
import { parentPort, workerData } from 'node:worker_threads';
import { type CollectedStatus, collectProjectStatus } from '../operations/project-status.js';

/** The status is collected at least this often, since `isOutdated` does not notice an edit in outputs/. */
const LONGEST_MS = 60_000;

let last: CollectedStatus | undefined;
let at = 0;

parentPort?.on('message', async () => {
  if (last && performance.now() - at < LONGEST_MS && !last.isOutdated())
    return parentPort?.postMessage(undefined);
  last = await collectProjectStatus(workerData);
  at = performance.now();
  parentPort?.postMessage(last.status);
});
