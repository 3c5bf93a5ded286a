// The packs that the engine knows. An entry file hands them over, so the engine imports none.

import type { Pack } from './pack.js';

let load: () => Promise<readonly Pack[]> = async () => [];

export function usePacks(loader: () => Promise<readonly Pack[]>): void {
  load = loader;
}

export function loadPacks(): Promise<readonly Pack[]> {
  return load();
}
