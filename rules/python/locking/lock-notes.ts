// What a lock says besides its pins: the user's own packages, and the index that a pin has to come from.
// They are comments, so the lock is still a requirements file.

export interface LocalPackage {
  readonly name: string;
  readonly version: string;
  /** Each as its group, its name and `module:object`. */
  readonly entryPoints: readonly (readonly [string, string, string])[];
}

export function localPackageNotes(packages: readonly LocalPackage[]): string[] {
  return packages
    .map(({ name, version, entryPoints }) => `# local: ${JSON.stringify({ name, version, entryPoints })}`)
    .sort();
}

export function localPackagesIn(lock: string): LocalPackage[] {
  return [...lock.matchAll(/^# local: (\{.*\})$/gm)].map(([, json = '']) => JSON.parse(json));
}

export function indexNote(pin: string, index: string): string {
  return `# index: ${index} for ${pin}`;
}

/** By the line of the pin. */
export function indexesIn(lock: string): Map<string, string> {
  return new Map(
    [...lock.matchAll(/^# index: (\S+) for (.*)$/gm)].map(([, index = '', pin = '']) => [pin, index]),
  );
}

/** uv finds an index's login by its name, in variables such as UV_INDEX_NAME_PASSWORD. */
export function indexNameNote(index: string, name: string): string {
  return `# index name: ${index} ${name.toUpperCase().replace(/\W/g, '_')}`;
}

/** By the index's address, and as they are written in those variables. */
export function indexNamesIn(lock: string): Map<string, string> {
  return new Map(
    [...lock.matchAll(/^# index name: (\S+) (\w+)$/gm)].map(([, index = '', name = '']) => [index, name]),
  );
}
