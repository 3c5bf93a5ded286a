// The second thread of `SignatureReader`. It takes batches of paths from the end, until it meets the first thread.

import fs = require('node:fs');
import threads = require('node:worker_threads');

const { text, prefix, batchSize, states, numbers } =
  threads.workerData as import('./signature-reader.js').SharedWork;
const paths = text.split('\0');
const QUIET = { throwIfNoEntry: false };

for (let batch = states.length - 1; batch >= 0 && Atomics.load(states, batch) === 0; batch--) {
  for (let index = batch * batchSize; index < Math.min(paths.length, (batch + 1) * batchSize); index++) {
    const stats = fs.statSync(prefix + paths[index], QUIET);
    if (stats) numbers.set([stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino, stats.mode], 5 * index);
  }
  Atomics.store(states, batch, 1);
}
