// The methods of repair. The command `revive` reads this too, so it imports nothing.

export const METHODS = ['auto', 'catalogue', 'file', 'cell', 'agent'] as const;

export function needsModel(method: string): boolean {
  return method !== 'auto' && method !== 'catalogue';
}
