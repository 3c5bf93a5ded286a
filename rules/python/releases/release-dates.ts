// Release dates from sources other than the index: Libraries.io, or the user's table.

import { Fault, type InputFile, isRecord, parseTable, type Workspace } from '../../../src/index.js';
import { checkMonthFirst, isoDate } from '../../lib/dates.js';
import { request } from '../../lib/http.js';
import { type Json, objectsIn } from '../../lib/json.js';
import { asFlag, asText, namingFileInErrors } from '../../lib/loose-values.js';
import { serviceAccess } from '../../lib/service-access.js';
import { compareVersions } from '../locking/versions.js';
import { canonicalName } from '../package-name.js';
import { utcTime } from './package-index.js';

export type DatedRelease = {
  readonly version: string;
  /** When its first file was uploaded, as an ISO 8601 time in UTC or as a date. */
  readonly time: string | null;
  readonly yanked: boolean;
};

/** Where release dates come from. A map is the user's table. */
export type DateSource = 'index' | 'libraries.io' | ReadonlyMap<string, readonly DatedRelease[]>;

const LIBRARIES_IO_PER_MINUTE = 60;

export async function fromLibrariesIo(
  name: string,
  workspace: Workspace,
  seconds: number | undefined,
): Promise<DatedRelease[] | undefined> {
  const service = { address: 'https://libraries.io/api', variable: 'LIBRARIES_IO_URL' };
  const { base, key, withheld } = serviceAccess(workspace, service, ['LIBRARIES_IO_API_KEY']);
  if (!key)
    throw new Fault(withheld ?? 'Libraries.io needs a key. Export LIBRARIES_IO_API_KEY, or put it in .env');
  return request({
    signal: workspace.signal,
    seconds,
    service: 'Libraries.io',
    url: `${base}/pypi/${name}?${new URLSearchParams({ api_key: key })}`,
    perMinute: LIBRARIES_IO_PER_MINUTE,
    read: async (response) => {
      if (response.status === 404) return undefined;
      const project = response.ok ? await response.json().catch(() => undefined) : undefined;
      if (!isRecord(project))
        throw new Fault(
          `Libraries.io answered ${response.status} with no project. Check LIBRARIES_IO_API_KEY`,
        );
      return datedIn(project);
    },
  });
}

export function datedIn(project: Json): DatedRelease[] | undefined {
  if (project.status === 'Removed') return undefined;
  return objectsIn(project.versions).map(({ number, published_at, status }) => ({
    version: asText(number),
    time: utcTime(published_at),
    yanked: status === 'Removed',
  }));
}

/** A table with the columns `package`, `version` and `date`, and perhaps `yanked`. */
export function readReleases(file: InputFile): Promise<DateSource> {
  return namingFileInErrors(file, async () => {
    const table = parseTable(await file.bytes(), 'version');
    const [name = -1, version = -1, date = -1, yanked = -1] = ['package', 'version', 'date', 'yanked'].map(
      table.find,
    );
    if (Math.min(name, version, date) < 0)
      throw new Error(`it needs the columns package, version and date, and has ${table.columns.join(', ')}`);
    checkMonthFirst(table.rows.map((cells) => cells[date] ?? ''));
    const releases = new Map<string, DatedRelease[]>();
    for (const [index, cells] of table.rows.entries()) {
      const cell = (column: number): string => cells[column]?.trim() ?? '';
      if (!/^[a-z0-9]([\w.-]*[a-z0-9])?$/i.test(cell(name)) || !/^[\w.!+-]+$/.test(cell(version)))
        throw new Error(
          `row ${index + 1} has "${cell(name)}" and "${cell(version)}", which are not a package's name and version`,
        );
      const time = /^\d{4}-\d\d-\d\dT/.test(cell(date)) ? utcTime(cell(date)) : null;
      const ofPackage = releases.get(canonicalName(cell(name))) ?? [];
      releases.set(canonicalName(cell(name)), ofPackage);
      ofPackage.push({
        version: cell(version),
        time: time ?? isoDate(cell(date), `${cell(name)} ${cell(version)}`),
        yanked: asFlag(cell(yanked), `"yanked" in row ${index + 1}`),
      });
    }
    for (const ofPackage of releases.values())
      ofPackage.sort((a, b) => compareVersions(b.version, a.version));
    return releases;
  });
}
