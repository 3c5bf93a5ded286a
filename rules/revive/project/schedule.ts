// Decides which of a project's entries run when, until each has run with the modules that the patch holds
// and with the files that the others write for it. The order depends only on results, so a second
// `cmbuild revive` asks for the same steps, and finds them all in the store.

import { areSame, type Modules, modulesAmong, withEdits } from './shared-modules.js';

/** A run of one entry. */
export interface Attempt {
  readonly isClean: boolean;
  /** The edited modules that it was given. */
  readonly started: Modules;
  /** The same with its own edits, as far as a clean run has verified them. */
  readonly ended: Modules;
  /** Stands for the files that it got from other entries. */
  readonly earlier: string;
  /** The edits that it made to itself, if other entries import it. */
  readonly offered?: Modules | undefined;
}

export interface Task<Run extends Attempt = Attempt> {
  /** The project's code that it may load. */
  readonly code: ReadonlySet<string>;
  /** Under the strategy that comes first. */
  first?: Run;
  /** On its old packages, if it stayed broken. */
  fallback?: Run | undefined;
}

export interface Work<T extends Task<Run>, Run extends Attempt> {
  /** For each task, those whose files it needs, as far as is known now. They form no circle. */
  producers(): ReadonlyMap<T, readonly T[]>;
  /** What `Attempt.earlier` would be now. */
  earlierFrom(producers: readonly T[]): string;
  /** Gives an attempt for each. */
  run(requests: readonly Request<T>[], kind: 'first' | 'fallback'): Promise<readonly Run[]>;
  wantsFallback(task: T): boolean;
  savedText(path: string): string;
  isInterrupted(): boolean;
}

export interface Request<T> {
  readonly task: T;
  readonly modules: Modules;
  readonly producers: readonly T[];
}

/** Two entries may undo each other's edits for ever. */
const MOST_ATTEMPTS = 6;

/** Fills in the tasks' attempts, and gives the edited modules. */
export async function runProject<T extends Task<Run>, Run extends Attempt>(
  tasks: readonly T[],
  work: Work<T, Run>,
): Promise<Modules> {
  let shared: Modules = new Map();
  const attempts = new Map<T, number>();
  const attemptsAt = (task: T): number => attempts.get(task) ?? 0;

  while (!work.isInterrupted()) {
    const producers = work.producers();
    const before = (task: T): readonly T[] => producers.get(task) ?? [];
    const ready = (waiting: readonly T[]): T[] =>
      waiting.filter((task) => !before(task).some((other) => waiting.includes(other)));
    const requestFor = (task: T): Request<T> => ({
      task,
      modules: modulesAmong(shared, task.code),
      producers: before(task),
    });
    const isOutdated = (task: T): boolean =>
      !!task.first &&
      attemptsAt(task) < MOST_ATTEMPTS &&
      (!ranWith(task.first, shared, task) || task.first.earlier !== work.earlierFrom(before(task)));

    const [fresh, outdated] = [tasks.filter((task) => !task.first), tasks.filter(isOutdated)];
    const broken = tasks.filter((task) => task.first && !task.fallback && work.wantsFallback(task));
    // Old packages are tried last, since a module that is repaired meanwhile would call for another run.
    const awaited = broken.filter((task) => fresh.some((other) => before(other).includes(task)));
    const fallbacks = ready(fresh.length + outdated.length > 0 ? awaited : broken);
    if (fallbacks.length > 0) {
      await runFallbacks(fallbacks.map(requestFor), work);
      continue;
    }

    const wave = fresh.length > 0 ? oneForEachNewModule(ready(fresh), tasks) : ready(outdated);
    if (wave.length === 0) break;
    for (const [at, attempt] of (await work.run(wave.map(requestFor), 'first')).entries()) {
      const task = wave[at];
      if (!task) continue;
      attempts.set(task, attemptsAt(task) + 1);
      task.first = attempt;
      task.fallback = undefined;
      shared = withEdits(shared, attempt.started, attempt.ended, work.savedText);
      if (attempt.isClean)
        shared = withEdits(shared, new Map(), attempt.offered ?? new Map(), work.savedText);
    }
  }
  return withFallbackEdits(shared, tasks);
}

export function ranWith({ ended }: Attempt, shared: Modules, { code }: Pick<Task, 'code'>): boolean {
  return areSame(modulesAmong(ended, code), modulesAmong(shared, code));
}

/** The first user of a module repairs it alone, and the others then start from its repair. */
function oneForEachNewModule<T extends Task>(ready: readonly T[], tasks: readonly T[]): T[] {
  const tried = new Set(tasks.flatMap(({ first, code }) => (first ? [...code] : [])));
  const claimed = new Set<string>();
  return ready.filter(({ code }) => {
    const untried = [...code].filter((path) => !tried.has(path));
    if (untried.some((path) => claimed.has(path))) return false;
    for (const path of untried) claimed.add(path);
    return true;
  });
}

/** With the repaired modules if that works, and else with the original ones. */
async function runFallbacks<T extends Task<Run>, Run extends Attempt>(
  requests: readonly Request<T>[],
  work: Work<T, Run>,
): Promise<void> {
  const run = async (some: readonly Request<T>[]): Promise<void> => {
    const attempts = some.length > 0 ? await work.run(some, 'fallback') : [];
    for (const [at, { task }] of some.entries()) task.fallback = attempts[at];
  };
  await run(requests);
  const again = requests.filter(({ task, modules }) => modules.size > 0 && !task.fallback?.isClean);
  await run(again.map((request) => ({ ...request, modules: new Map() })));
}

/** An edit for old packages is kept only in a module that no other entry may load. */
function withFallbackEdits(shared: Modules, tasks: readonly Task[]): Modules {
  const own = tasks.flatMap((task) =>
    [...(task.fallback?.isClean ? task.fallback.ended : [])].filter(
      ([path]) => !tasks.some((other) => other !== task && other.code.has(path)),
    ),
  );
  return new Map([...shared, ...own]);
}
