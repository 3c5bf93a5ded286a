// Searches the files that a project publishes for a marker.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

/** Those of the project's files and folders that hold the marker. Each must exist. */
export function holding(project, marker, paths) {
  const holds = (path) => {
    if (statSync(path).isDirectory()) return readdirSync(path).some((name) => holds(`${path}/${name}`));
    const bytes = readFileSync(path);
    // A report holds each file of a result as a script.
    const [, encoded] = /^cmbuild\.files\.set\(".*?", "(.*)"\)/.exec(bytes.toString('latin1')) ?? [];
    if (encoded !== undefined) return Buffer.from(encoded, 'base64').includes(marker);
    return (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).includes(marker);
  };
  return paths.filter((path) => holds(project.path(path)));
}
