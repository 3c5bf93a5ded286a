// The methods of repair, for the rule's setting `method` and the flag --repair.

export const METHODS = ['auto', 'catalogue', 'file', 'cell', 'agent'] as const;

export function needsModel(method: string): boolean {
  return method !== 'auto' && method !== 'catalogue';
}
