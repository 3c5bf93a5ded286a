// The results that cmbuild.lock names. One of them wins over any other result for its key.

import { LOCK_NAME, type LockedStep } from '../../lock/lock-file.js';
import { readRecordText, recordText } from '../../remote/result-record.js';
import { digestOf, type FileEntry, isFolderEntry } from '../../store/digest.js';
import { contentOf, type Result } from '../../store/results.js';
import { readRecordFile, writeRecordFile } from '../../store/store.js';
import { bytewise } from '../../text/order.js';
import type { Build } from '../build-state.js';

/** What every build needs of the lock, which is slow to parse when it is large. */
interface Summary {
  /** By key: see `contentOf`. */
  readonly results: Readonly<Record<string, string>>;
  /** By step, and then by input. */
  readonly data: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

const NO_LOCK: Summary = { results: {}, data: {} };

export function filesIn({ files }: LockedStep): FileEntry[] {
  return Object.entries(files).map(([path, file]) => ({
    path,
    digest: file.sha256,
    size: file.size,
    executable: file.executable === true,
  }));
}

export class LockedResults {
  private known: Summary | undefined;

  constructor(private readonly build: Build) {}

  contentFor(key: string): string | undefined {
    const summary = this.summary();
    return summary === NO_LOCK ? undefined : summary.results[key];
  }

  /** Whether the lock has other files for the key. */
  differs(key: string, files: readonly FileEntry[]): boolean {
    const content = this.contentFor(key);
    return content !== undefined && content !== contentOf(files);
  }

  /** Whether the lock's result replaces this one: they differ, and the user did not ask for this one. */
  overrules(key: string, { files, marks }: Pick<Result, 'files' | 'marks'>): boolean {
    return this.differs(key, files) && marks.supersedes !== this.contentFor(key);
  }

  dataOf(step: string, input: string): string | undefined {
    const { data } = this.summary();
    return Object.hasOwn(data, step) && Object.hasOwn(data[step] ?? {}, input)
      ? data[step]?.[input]
      : undefined;
  }

  filesOf(step: string): FileEntry[] | undefined {
    const locked = this.stepNamed(step);
    return locked && filesIn(locked);
  }

  keyOf(step: string): string | undefined {
    const key = this.stepNamed(step)?.key;
    return key !== undefined && /^[0-9a-f]{64}$/.test(key) ? key : undefined;
  }

  /** Makes a record of the lock's result. Fields that the lock lacks are taken from `other`, a result for the same key. */
  rebuild(key: string, other: Result): Result | undefined {
    const locked = Object.values(this.build.lockFile.read()?.steps ?? {}).findLast(
      (step) => step.key === key,
    );
    if (!locked) return undefined;
    const runnable = new Set(other.files.filter((file) => file.executable).map((file) => file.path));
    const files = filesIn(locked).map((file) => ({
      ...file,
      executable: file.executable || runnable.has(file.path),
    }));
    const empty = other.files.filter(
      (each) => isFolderEntry(each) && !files.some(({ path }) => path.startsWith(each.path)),
    );
    const { finished, seconds, gpus, labels } = locked;
    const result: Result = {
      ...other,
      files: [...files, ...empty].sort((a, b) => bytewise(a.path, b.path)),
      marks: {
        ...other.marks,
        tags: labels,
        ...(String(labels) !== String(other.marks.tags) && { limit: undefined }),
      },
      log: undefined,
      cost: undefined,
      replies: undefined,
      finished,
      seconds,
      gpus,
    };
    // A lock may be a stranger's, so it is checked as a remote's record is.
    return readRecordText(key, recordText(key, result));
  }

  private stepNamed(id: string): LockedStep | undefined {
    const steps = this.build.lockFile.read()?.steps ?? {};
    return Object.hasOwn(steps, id) ? steps[id] : undefined;
  }

  private summary(): Summary {
    this.known ??= this.summarise();
    return this.known;
  }

  private summarise(): Summary {
    const { sources, project, lockFile } = this.build;
    if (!lockFile.exists()) return NO_LOCK;
    const [path, digest] = [`${project.index}/lock.json`, digestOf(sources.read(LOCK_NAME))];
    // The checksum shows that this is what was written below, for this very lock.
    const saved = readRecordFile(path, digest) as Summary | undefined;
    if (saved) return saved;
    const steps = Object.entries(lockFile.read()?.steps ?? {});
    const summary = {
      results: Object.fromEntries(steps.map(([, step]) => [step.key, contentOf(filesIn(step))])),
      data: Object.fromEntries(steps.flatMap(([id, { data }]) => (data ? [[id, data]] : []))),
    };
    if (this.build.writesOutputs) writeRecordFile(path, digest, summary, this.build.locks.temporaryPath());
    return summary;
  }
}
