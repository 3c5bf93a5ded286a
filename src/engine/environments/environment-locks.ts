// The lock of each step's environment, which stands for it in the key. Nothing is installed here.

import type { EnvironmentKind, Installer } from '../../api/pack.js';
import { loadPacks } from '../../api/pack-registry.js';
import type { Where } from '../../errors.js';
import { PipelineError } from '../../errors.js';
import type { Locked } from '../../lock/lock-file.js';
import { type Environment, IMAGE_FILE, usesApptainer } from '../../pipeline/model.js';
import { digestOf } from '../../store/digest.js';
import { loginsIn } from '../../text/logins.js';
import { canonicalJson } from '../../text/order.js';
import type { Build } from '../build-state.js';
import type { KnownLogin } from '../credentials/sandbox-credentials.js';
import type { Executor } from '../execute/executor.js';
import { ImportedInputs } from '../keys/derived/imported-inputs.js';
import { Inputs } from '../keys/inputs.js';
import type { KeyContext } from '../keys/prepare-step.js';
import type { ActiveLock, EnvironmentLock, InstallableLock, Logins } from '../keys/prepared-step.js';
import type { SourceFinders } from '../sources/source-finder.js';
import { recordFor } from '../status/collect-status.js';
import { idOf, parentFor, type Step } from '../step.js';
import { readUpstream } from '../stored/upstream-files.js';
import { findActive, lockedActive, noneActive } from './active-environment.js';
import { inputLogins } from './input-logins.js';
import { editableInputs, projectFiles } from './project-files.js';
import { inWorkspace, withImages } from './setup-workspace.js';

type Image = Extract<Environment, { image: string }>;
type Declared = Extract<Environment, { kind: EnvironmentKind }>;

const IMAGE_LOCK = 'image.lock';

export class EnvironmentLocks {
  private readonly build: Build;
  private readonly locks = new Map<string, EnvironmentLock | Promise<void>>();
  private kinds: readonly Installer[] | Promise<void> | undefined;

  private readonly seen = new Map<string, EnvironmentLock>();
  private present: { active: ActiveLock | undefined } | Promise<void> | undefined;
  private usedActive: ActiveLock | undefined;
  private listings: Readonly<Record<string, string>> = {};

  /**
   * Where `asLocked` is true, a step's key uses the active environment that cmbuild.lock records, not the one
   * active here.
   */
  constructor(
    private readonly executor: Executor,
    private readonly finders: SourceFinders,
    private readonly asLocked: (step: Step) => boolean,
  ) {
    this.build = executor.build;
  }

  lockFor(step: Step): EnvironmentLock | undefined | Promise<void> {
    const found = this.find(step);
    if (!found || found instanceof Promise) return found;
    const digest =
      typeof found.kind === 'string' ? found.digest : this.executor.lookups.keyedDigest(found.digest);
    const lock = digest === found.digest ? found : { ...found, digest };
    this.seen.set(digest, lock);
    return lock;
  }

  loginsOf(step: Step): Promise<readonly KnownLogin[]> {
    return inputLogins(
      step,
      this.keyContext(() => undefined),
    );
  }

  /** For making keys with these locks. */
  keyContext(checkSource: KeyContext['checkSource']): KeyContext {
    const { build, executor } = this;
    return {
      build,
      inputs: new Inputs(this.finders),
      imports: new ImportedInputs(this.finders, executor.tools.languages),
      dataSets: executor.dataSets,
      environments: this,
      reportInput: (step) =>
        recordFor(step, { index: build.index, logs: executor.logs, root: build.project.root }),
      checkSource,
    };
  }

  /** What an environment of this build holds, for people to read. */
  async describe(digest: string): Promise<string> {
    const lock = this.seen.get(digest);
    if (lock?.kind === 'image' && lock.imageFile) return lock.imageFile.description;
    const text =
      lock?.kind === 'active'
        ? 'active'
        : await this.build.remoteSync.withDownloads(() => lock?.text() ?? '');
    return lock?.kind === 'image' ? String(JSON.parse(text).image) : text;
  }

  /** Remembers the input listings of a step in the active environment, for the lock. */
  noteListings(listings: Readonly<Record<string, string>>): void {
    this.listings = listings;
  }

  /** Sources outside the project will not be in a clone of it, so their listings stand for them. */
  activeAsLocked(): Locked['active'] {
    if (!this.usedActive) return undefined;
    const editable = Object.entries(this.usedActive.editable).map(([name, source]) => [
      name,
      'path' in source && source.path.startsWith('/') ? { listing: this.listings[name] ?? '' } : source,
    ]);
    return { packages: this.usedActive.text().trimEnd().split('\n'), editable: Object.fromEntries(editable) };
  }

  private activeFor(step: Step, where: Where): ActiveLock | Promise<void> {
    this.present ??= findActive(this.build).then((active) => {
      this.present = { active };
    });
    if (this.present instanceof Promise) return this.present;
    const { active } = this.present;
    const locked = !active || this.asLocked(step) ? lockedActive(this.build) : undefined;
    this.usedActive = locked && locked.digest !== active?.digest ? locked : active;
    if (!this.usedActive) throw noneActive(where);
    return this.usedActive;
  }

  private find(step: Step): EnvironmentLock | undefined | Promise<void> {
    const { environment } = step.target;
    if (!environment) return undefined;
    if ('active' in environment) return this.activeFor(step, environment.where);
    if ('kind' in environment) return this.declared(environment);
    if ('image' in environment) return this.named(environment, usesApptainer(step.target.runtime));
    this.kinds ??= this.loadKinds();
    if (this.kinds instanceof Promise) return this.kinds;
    const producer = parentFor(step, environment.target);
    const lockFile = (kind: InstallableLock['kind']): string =>
      kind === 'image' ? IMAGE_LOCK : kind.lockFile;
    const kinds = [...this.kinds, 'image' as const];
    for (const kind of kinds) {
      const file = producer?.outcome?.files?.find((each) => each.path === lockFile(kind));
      if (producer && file)
        return {
          kind,
          digest: file.digest,
          text: () => readUpstream(this.build, producer, file).toString(),
          logins: () => this.loginsOf(producer),
        };
    }
    const message = `${producer ? idOf(producer) : environment.target.name} is not an environment`;
    throw new PipelineError([
      {
        message,
        fix: `It has to leave ${kinds.map(lockFile).join(' or ')}.`,
        place: environment.where(),
      },
    ]);
  }

  private async loadKinds(): Promise<void> {
    this.kinds = await installers();
  }

  private declared({ kind, declaration, where }: Declared): EnvironmentLock | Promise<void> {
    const name = canonicalJson(declaration);
    const known = this.locks.get(name);
    if (known) return known;
    const texts = Object.values(declaration).flat().map(String);
    const project = projectFiles(this.finders, where, (text) => texts.push(text));
    const logins: Logins = async () => loginsIn(texts.join('\n'));
    const locking = inWorkspace(
      this.executor,
      'lock the environment',
      (workspace) => kind.lock(declaration, project, workspace),
      logins,
    ).then(({ installer, lock, sources }) => ({
      ...installable(installer, lock),
      logins,
      editable: editableInputs(this.build, sources?.paths ?? []),
      searchVariable: sources?.searchVariable,
    }));
    return this.remember(name, locking);
  }

  private named(environment: Image, byApptainer: boolean): EnvironmentLock | Promise<void> {
    const name = `${environment.platform} ${environment.image}`;
    return this.locks.get(name) ?? this.remember(name, this.lockImage(environment, byApptainer));
  }

  private async lockImage({ image, platform, where }: Image, byApptainer: boolean): Promise<InstallableLock> {
    const name = image.replace(/^docker:\/\//, '');
    const purpose = 'lock the image';
    if (!byApptainer)
      return installable(
        'image',
        await withImages(this.executor, purpose, (images) => images.lockNamed(name, platform)),
      );
    const { lockFile, lockNamed } = await import('./apptainer-images.js');
    if (!IMAGE_FILE.test(image))
      return installable(
        'image',
        await inWorkspace(this.executor, purpose, (workspace) => lockNamed(name, platform, workspace)),
      );
    const found = await lockFile(image, platform, this.build);
    const fix = 'Paths start from the folder of the pipeline file.';
    if (!found)
      throw new PipelineError([{ message: `the image ${image} does not exist`, fix, place: where() }]);
    return {
      ...installable('image', found.text),
      imageFile: { path: found.file, description: found.description },
    };
  }

  private remember(name: string, locking: Promise<InstallableLock>): Promise<void> {
    const done = locking.then((lock) => {
      this.locks.set(name, lock);
    });
    this.locks.set(name, done);
    return done;
  }
}

function installable(kind: InstallableLock['kind'], text: string): InstallableLock {
  return { kind, digest: digestOf(text), text: () => text };
}

export async function installers(): Promise<Installer[]> {
  const loaders = (await loadPacks()).flatMap((pack) => pack.installers ?? []);
  return Promise.all(loaders.map((load) => load()));
}
