// Chooses the packages of each run of a plan.

import type { RuleContext } from '../../../src/index.js';
import { guessDay, lastRunDay, savedPython } from '../../notebook/index.js';
import {
  dayOfPins,
  declaredPins,
  declaresPackages,
  history,
  isOldPython,
  knownPackages,
  lockFor,
  lockText,
  minorOf,
  OLDEST_PYTHON_3,
  Releases,
  releaseDay,
  resolveDated,
} from '../../python/index.js';
import { isOwnFile } from '../planning/documents.js';
import { notebookAt } from '../planning/file-steps.js';
import { listedPackages, type NeededPackages } from '../planning/needed-packages.js';
import { namesOf, packagesInstalledBy } from '../planning/shell-commands.js';
import type { Plan } from '../records.js';
import type { SourceFiles } from '../source-archive.js';

type Step = RuleContext<unknown>;

export interface DatedPackages {
  readonly date: string;
  readonly lock: string;
  readonly notes: readonly string[];
}

const INSTALLERS = ['pip', 'setuptools', 'wheel'];
/** An early release of version 7 was seen to hang on a cell. */
const OLD_KERNEL = 'ipykernel<7';
/** A longer list is a dump of all that its author had installed. */
const LONGEST_OWN_LIST = 25;
/** A commit this much later than the code's other dates is taken to have changed something else, such as the README. */
const LATE_COMMIT_MS = 2 * 365 * 24 * 3600 * 1000;

/** The newest releases for that Python. A package that has none is left out. */
export async function newestLock(step: Step, python: string, packages: readonly string[]): Promise<string> {
  const lines = [...new Set([...(isOldPython(python) ? INSTALLERS : []), ...packages])];
  if (lines.length === 0) return lockText({ python, lenient: false, lines });
  const { lock, left_out } = await lockFor(
    { python, day: undefined, lines, lenient: true, source: 'index' },
    step,
  );
  for (const [name, reason] of Object.entries(left_out)) step.log(`left out ${name}: ${reason}`);
  return lock;
}

/** What a repair starts from. It adds an outdated package only if that is really needed. */
export function packagesForToday(
  plan: Plan,
  { texts }: SourceFiles,
  { tools, imported, outdated }: NeededPackages,
): string[] {
  const names = [...new Set([...tools, ...imported, ...namedIn(plan).filter(isBuildTool)])].filter(
    (name) => !outdated.includes(name),
  );
  // `revive` does not run setup.py, so it cannot find that later versions of setuptools lack this module.
  return texts.get('setup.py')?.includes('pkg_resources')
    ? [...names.filter((name) => name !== 'setuptools'), 'setuptools<81']
    : names;
}

/**
 * What the steps import and what the repository lists, as they were when the code last ran. Where that seems to have
 * been long before the commit, the commit's date comes second.
 */
export async function* datedLocks(
  step: Step,
  {
    plan,
    source,
    needed,
    committed,
    python,
  }: {
    plan: Plan;
    source: SourceFiles;
    needed: NeededPackages;
    committed: string;
    python: string | undefined;
  },
): AsyncGenerator<DatedPackages> {
  const declared = await listedPackages(source, packageLists(plan, source));
  const listed = [
    ...(declared.length <= LONGEST_OWN_LIST ? declared.map(({ name }) => name) : []),
    ...namedIn(plan),
  ];
  const { standard, replaced } = knownPackages();
  const own = listed
    .map((name) => replaced.get(name) ?? name)
    .filter(
      (name) =>
        !standard.has(name) && !history().successors.has(name) && !/^(jupyter|notebook|sphinx)/.test(name),
    );
  // The test helpers of NumPy and scikit-learn needed nose until 2018.
  const usesNose = committed < '2019' && plan.steps.some(({ kind }) => kind === 'tests');
  const names = [...new Set([...needed.tools, ...needed.imported, ...own, ...(usesNose ? ['nose'] : [])])];
  // A pinned kernel may not start with the later releases of what it depends on.
  const pinnable = names.filter((name) => name !== 'ipykernel');
  const pins = await declaredPins(declared, pinnable, committed, new Releases(step, 'index', committed));

  const notebooks = plan.steps.flatMap(({ notebook }) => (notebook && notebookAt(source, notebook)) || []);
  const saved = notebooks.flatMap((notebook) => savedPython(notebook) ?? []);
  const latest = (days: readonly (string | undefined)[]): string | undefined =>
    days.filter(Boolean).sort().at(-1);
  const other = latest([dayOfPins(pins), ...notebooks.map(lastRunDay), ...saved.map(guessDay)]);
  const isLate = other !== undefined && Date.parse(committed) - Date.parse(other) > LATE_COMMIT_MS;
  const savedIn3 = saved.find((version) => version.startsWith('3.'));
  const lines = [
    ...INSTALLERS,
    ...names.map((name) => (name === 'ipykernel' ? OLD_KERNEL : name)),
    ...pins.map(({ name, version }) => `${name}==${version}`),
  ];
  for (const date of isLate ? [other, committed] : [committed]) {
    const isIn2 = needed.isPython2 || (saved.length === 0 && date < (releaseDay(OLDEST_PYTHON_3) ?? ''));
    const preferred = savedIn3 && (date === other || !isLate) ? minorOf(savedIn3) : undefined;
    const { lock, notes, left_out } = await resolveDated(
      {
        python: python ?? (isIn2 ? '2.7' : '3'),
        preferred,
        day: date,
        lines: [...new Set(lines)],
        lenient: true,
        source: 'index',
      },
      step,
    );
    yield {
      date,
      lock,
      notes: [
        ...notes,
        ...Object.entries(left_out).map(([name, reason]) => `${name} is left out: ${reason}`),
      ],
    };
  }
}

/** Those in the root, in Binder's folder, and on the way to a step's folder. */
function packageLists({ steps }: Plan, { paths }: SourceFiles): string[] {
  const folders = ['binder/', '.binder/', ...steps.map(({ working_dir }) => `${working_dir}/`)];
  return paths.filter((path) => {
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    return (
      declaresPackages(path) &&
      isOwnFile(path) &&
      !/\b(docs?|dev)\b/.test(path.replaceAll('_', '-')) &&
      folders.concat('').some((each) => each.startsWith(folder))
    );
  });
}

function isBuildTool(name: string): boolean {
  return /^(cython|pybind11|cffi|setuptools-scm)$/.test(name);
}

function namedIn({ env: { setup_commands, packages = [] } }: Plan): string[] {
  return [...namesOf(packages), ...packagesInstalledBy(setup_commands)];
}
