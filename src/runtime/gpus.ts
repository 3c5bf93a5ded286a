// Which GPUs this machine lets cmbuild use.

export interface Gpu {
  /** As CUDA_VISIBLE_DEVICES takes it. */
  readonly id: string;
  readonly name: string | undefined;
}

/** For CUDA_DEVICE_ORDER, so that CUDA numbers the devices as nvidia-smi does. */
export const BUS_ORDER = 'PCI_BUS_ID';

export async function findGpus(): Promise<Gpu[]> {
  const { execa } = await import('execa');
  const query = ['--query-gpu=index,uuid,name', '--format=csv,noheader'];
  const { failed, stdout } = await execa('nvidia-smi', query, {
    reject: false,
    timeout: 60_000,
    stdin: 'ignore',
  });
  return gpusIn(failed ? '' : stdout, process.env.CUDA_VISIBLE_DEVICES);
}

/** The GPUs in nvidia-smi's `listing` that `visible`, a value of CUDA_VISIBLE_DEVICES, allows. */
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
