// The packs that the engine knows. An entry file hands them over, so the engine imports none.

import type { Pack } from './pack.js';

let load: () => Promise<readonly Pack[]> = async () => [];

export function usePacks(loader: () => Promise<readonly Pack[]>): void {
  load = loader;
}

export function loadPacks(): Promise<readonly Pack[]> {
  return load();
}

export async function packCommands(): Promise<Map<string, NonNullable<Pack['commands']>[string]>> {
  return new Map((await loadPacks()).flatMap((pack) => Object.entries(pack.commands ?? {})));
}

export async function packServices(): Promise<NonNullable<Pack['service']>[]> {
  return (await loadPacks()).flatMap((pack) => pack.service ?? []);
}
