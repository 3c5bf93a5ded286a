// A container's output, as the Docker daemon frames it.

import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import Docker from 'dockerode';
import { standardOutput } from '../../dist/src/runtime/docker/streams.js';

test('a large chunk of one-byte frames is split into output and log', async () => {
  const { modem } = new Docker({ socketPath: '/dev/null' });
  const frames = Buffer.from('\x01\0\0\0\0\0\0\x01o\x02\0\0\0\0\0\0\x01e'.repeat(10_000), 'latin1');
  const log = [];
  const output = await Readable.from(standardOutput(modem, [frames], (bytes) => log.push(bytes))).toArray();
  assert.deepEqual([output.join(''), log.join('')], ['o'.repeat(10_000), 'e'.repeat(10_000)]);
});
