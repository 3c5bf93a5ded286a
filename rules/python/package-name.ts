// Package names as PEP 503 normalises them. It imports nothing, since every build loads it.

/** The normalised name of PEP 503. */
export function canonicalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}
