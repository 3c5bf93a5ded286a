// A program: once its standard input closes, it removes the containers that carry a label.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const [socketPath, label = ''] = process.argv.slice(2);
/** The second pass finds a container that was still being created during the first. */
const PAUSES_MS = [0, 3_000];

await once(process.stdin.resume(), 'end');
const { default: Docker } = await import('dockerode');
const api = new Docker({ socketPath, host: undefined, protocol: 'http', timeout: 60_000 });
for (const pause of PAUSES_MS) {
  await sleep(pause);
  for (const { Id } of await api.listContainers({ all: true, filters: { label: [label] } })) {
    const container = api.getContainer(Id);
    await container.kill().catch(() => undefined);
    await container.remove({ force: true, v: true }).catch(() => undefined);
  }
}
