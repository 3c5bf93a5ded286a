// Which GPUs this machine lets cmbuild use.

import { execFile } from 'node:child_process';

export interface Gpu {
  /** As CUDA_VISIBLE_DEVICES takes it. */
  readonly id: string;
  readonly name: string | undefined;
}

/** nvidia-smi counts devices by their place on the bus, and CUDA does so only when it is told. */
export const BUS_ORDER = 'PCI_BUS_ID';

export async function findGpus(): Promise<Gpu[]> {
  const listing = await new Promise<string>((resolve) => {
    const query = ['--query-gpu=index,uuid,name', '--format=csv,noheader'];
    execFile('nvidia-smi', query, { timeout: 60_000 }, (error, stdout) => resolve(error ? '' : stdout));
  });
  return gpusIn(listing, process.env.CUDA_VISIBLE_DEVICES);
}

export function gpusIn(listing: string, visible: string | undefined): Gpu[] {
  const found = [...listing.matchAll(/^(\d+), *([^\s,]+), *(\S(?:.*\S)?)/gm)].map(
    ([, id = '', uuid = '', name]) => ({
      id,
      uuid,
      name,
    }),
  );
  const allowed = visible?.split(',').map((id) => id.trim());
  if (!allowed) return found;
  // As for CUDA, the list ends at the first entry that names no device.
  const end = allowed.findIndex((id) => !/^(\d+|(GPU|MIG)-\S+)$/.test(id));
  return [...new Set(end < 0 ? allowed : allowed.slice(0, end))].map((id) => ({
    id,
    name: found.find((gpu) => gpu.id === id || gpu.uuid.startsWith(id))?.name,
  }));
}
