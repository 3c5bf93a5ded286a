// Answers each message with the project's ledger, or with nothing if that has not changed.

import '../built-in-packs.js';
import { parentPort, workerData } from 'node:worker_threads';
import { type Observed, observe } from '../operations/project-status.js';

/** An edit in outputs/ leaves no other trace. */
const LONGEST_MS = 60_000;

let last: Observed | undefined;
let at = 0;

parentPort?.on('message', async () => {
  if (last && performance.now() - at < LONGEST_MS && !last.isOutdated())
    return parentPort?.postMessage(undefined);
  last = await observe(workerData);
  at = performance.now();
  parentPort?.postMessage(last.ledger);
});
