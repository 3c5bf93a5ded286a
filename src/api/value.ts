// Plain values, as JSON and YAML have them.

export type Value = string | number | boolean | null | readonly Value[] | { readonly [key: string]: Value };

export function isRecord(value: unknown): value is Readonly<Record<string, Value>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly Value[] {
  return Array.isArray(value);
}
