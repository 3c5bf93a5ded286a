// Made-up packages, a small solver and a made-up notebook, for testing `bisect` without any environment.

import { compareVersions } from '../../dist/rules/python/index.js';
import { ChangeFinder } from '../../dist/rules/revive/bisect/changes.js';
import { findPin } from '../../dist/rules/revive/bisect/pin.js';
import { Judge } from '../../dist/rules/revive/bisect/verdict.js';

const PYTHONS = ['3.8', '3.9', '3.10', '3.11'];
const DAY_MS = 86_400_000;

export const atLeast = (version, lowest) => compareVersions(version, lowest) >= 0;

/** `1.0.0`, `1.0.1`, `1.0.2`, `1.1.0` and so on, one each `days`. `pythons` is given a version. */
export function series(count, days, pythons = () => PYTHONS) {
  return Array.from({ length: count }, (_, index) => {
    const version = `1.${Math.floor(index / 3)}.${index % 3}`;
    const time = new Date(Date.UTC(2020, 0, 1) + index * days * DAY_MS).toISOString();
    return { version, time, pythons: pythons(version) };
  });
}

/** The notebook imports `frames`, which needs `numpy`. `kernel` is there for every notebook. */
export const RELEASES = { frames: series(48, 30), numpy: series(60, 23), kernel: series(200, 7) };

/**
 * `cells(versions, packages)` gives each cell's value, or an Error. `fit(versions)` changes what the solver chose,
 * or gives a string if nothing installs. `broken(versions)` says that `frames` cannot be imported.
 */
export async function simulate({
  releases = RELEASES,
  cells,
  fit = (versions) => versions,
  broken = () => false,
}) {
  const at = (index, python) => ({
    ...Object.fromEntries(Object.entries(releases).map(([name, list]) => [name, list.at(index).version])),
    python,
  });
  const ends = { old: at(0, PYTHONS[0]), new: at(-1, PYTHONS.at(-1)) };
  const space = {
    date: '2020-01-01',
    pythons: PYTHONS,
    imported: ['frames'],
    dependencies: ['numpy'],
    releases,
    whole: { ...ends, packages: ['frames', 'extra'] },
    needed: { ...ends, packages: ['frames'] },
  };
  const nearest = (wanted) => {
    const chosen = Object.entries(releases).map(([name, list]) => {
      const fitting = list.filter(({ pythons }) => pythons.includes(wanted.python));
      return [
        name,
        (fitting.findLast(({ version }) => atLeast(wanted[name], version)) ?? fitting[0]).version,
      ];
    });
    return fit({ ...Object.fromEntries(chosen), python: wanted.python });
  };
  const made = new Set();
  const runner = {
    get runs() {
      return made.size;
    },
    async run(packages, request, control = false) {
      const versions = nearest(request.versions);
      const imports = async () => (broken(versions) ? [] : ['frames']);
      if (typeof versions === 'string')
        return { request, versions: request.versions, failure: versions, errors: new Map(), imports };
      made.add(JSON.stringify([packages, versions, control]));
      const values = cells(versions, packages).map((value) =>
        broken(versions) ? new Error('no import') : value,
      );
      const errors = values.flatMap((value, index) =>
        value instanceof Error ? [[index + 1, value.message]] : [],
      );
      return { request, versions, result: values, errors: new Map(errors), imports };
    },
    compare: async (earlier, later) =>
      earlier.flatMap((old, index) =>
        old === later[index] || (old instanceof Error && later[index] instanceof Error)
          ? []
          : { cell: index + 1, variable: null, what: 'output', old: String(old), new: String(later[index]) },
      ),
  };
  const old = await runner.run(space.whole.packages, { versions: ends.old, date: space.date });
  const now = await runner.run(space.whole.packages, { versions: ends.new, date: '2024-01-01' });
  const judge = await Judge.between(runner, old, now);
  const trials = [];
  const findings = await new ChangeFinder(space, runner, judge, (trial) => trials.push(trial)).find();
  const pin = await findPin(space, findings, runner, judge, () => {});
  const named = findings.changes.map(
    (change) => `${change.package} ${change.last_same} ${change.first_different} cell ${change.cell}`,
  );
  return { ...findings, named, pin, trials };
}
