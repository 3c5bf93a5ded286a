// Environments: locked when a key needs their identity, installed only when a step has to run.

import { posix } from 'node:path';
import type { Activation, EnvironmentKind } from '../../api/pack.js';
import { loadPacks } from '../../api/pack-registry.js';
import { Fault, isFault, messageOf, PipelineError } from '../../errors.js';
import type { Locked } from '../../lock/lock-file.js';
import { join } from '../../pipeline/glob.js';
import { type Environment, IMAGE_NEEDS_DOCKER, type Target, type Where } from '../../pipeline/model.js';
import { digestOf } from '../../store/digest.js';
import { makeFolder, readIfAny, removeFile, removeTree, writeAtomically } from '../../store/disk/files.js';
import { decodeProjectFile } from '../../text/decode.js';
import { type Address, loginsIn } from '../../text/logins.js';
import { canonicalJson } from '../../text/order.js';
import type { Build } from '../build-state.js';
import type { CommandContext } from '../execute/command-context.js';
import type { StepWorkspace } from '../execute/workspace.js';
import { Inputs } from '../keys/inputs.js';
import type { PreparedStep } from '../keys/prepare-step.js';
import { idOf, parentFor, type Step } from '../step.js';
import { LookupNeeded } from '../stored/external-lookups.js';
import { readUpstream } from '../stored/upstream-files.js';
import { type ActiveLock, findActive, lockedActive, noneActive } from './active-environment.js';
import type { Images } from './images.js';
import { inputLogins } from './input-logins.js';

interface Installable {
  readonly kind: EnvironmentKind | 'image';
  readonly digest: string;
  /** It may throw `NotDownloaded`. */
  text(): string;
  /** Those that its addresses need. Its text has none. */
  readonly logins?: Logins;
}

type Logins = () => Promise<readonly Address[]>;

export type EnvironmentLock = Installable | ActiveLock;

export type ActivatedEnvironment = Pick<CommandContext, 'activation' | 'image'>;

type Declared = Extract<Environment, { kind: EnvironmentKind }>;

const IMAGE_LOCK = 'image.lock';
const NO_ENVIRONMENT = { activation: undefined, image: undefined };

export class Environments {
  private readonly locks = new Map<string, EnvironmentLock | Promise<void>>();
  private readonly active = new Map<string, Promise<Activation>>();
  private readonly images = new Map<string, Promise<string>>();
  private kinds: readonly EnvironmentKind[] | Promise<void> | undefined;

  private readonly seen = new Map<string, EnvironmentLock>();
  private present: { active: ActiveLock | undefined } | Promise<void> | undefined;
  private usedActive: ActiveLock | undefined;
  private listings: Readonly<Record<string, string>> = {};

  /** With `asLocked`, a step is keyed by the lock's active environment, whichever is active here. */
  constructor(
    private readonly build: Build,
    private readonly asLocked: (step: Step) => boolean,
  ) {}

  /** A promise means that it is being worked out: await it, and ask again. */
  lockFor(step: Step): EnvironmentLock | undefined | Promise<void> {
    const found = this.find(step);
    if (!found || found instanceof Promise) return found;
    const digest =
      typeof found.kind === 'string' ? found.digest : this.build.lookups.keyedDigest(found.digest);
    const lock = digest === found.digest ? found : { ...found, digest };
    this.seen.set(digest, lock);
    return lock;
  }

  loginsOf(step: Step): Promise<readonly Address[]> {
    return inputLogins(step, { build: this.build, inputs: new Inputs(this.build), environments: this });
  }

  /** What an environment of this build holds, for people to read. */
  async describe(digest: string): Promise<string> {
    const lock = this.seen.get(digest);
    const text =
      lock?.kind === 'active'
        ? 'active'
        : await this.build.remoteSync.withDownloads(() => lock?.text() ?? '');
    return lock?.kind === 'image' ? String(JSON.parse(text).image) : text;
  }

  /** Of the inputs of a step in the active environment. */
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
    if ('image' in environment) return this.named(environment);
    this.kinds ??= this.loadKinds();
    if (this.kinds instanceof Promise) return this.kinds;
    const producer = parentFor(step, environment.target);
    const lockFile = (kind: Installable['kind']): string => (kind === 'image' ? IMAGE_LOCK : kind.lockFile);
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

  /** Makes an environment ready for a target's runtime. */
  async activate({ lock, inputs, step: { target } }: PreparedStep): Promise<ActivatedEnvironment> {
    if (!lock) return NO_ENVIRONMENT;
    if (lock.kind === 'active') {
      if (!lock.found)
        throw new Fault('it has to run, and the environment that cmbuild.lock describes is not active here');
      const folders = Object.keys(lock.editable).map((name) => posix.dirname(String(inputs[name]?.value)));
      const search = { variable: lock.found.searchVariable, folders: [...new Set(folders)] };
      return { activation: { ...lock.found.activation, search }, image: undefined };
    }
    return this.activateLocked(lock, target);
  }

  /** The same, for a lock that a rule has made for itself. */
  async activateOwn(lockFile: string, text: string, step: Step): Promise<ActivatedEnvironment> {
    if (!Array.isArray(this.kinds)) await this.loadKinds();
    const kind = (await this.kinds)?.find((each) => each.lockFile === lockFile);
    if (!kind) throw new Fault(`no kind of environment has the lock file ${lockFile}`);
    const lock = { kind, digest: digestOf(text), text: () => text, logins: () => this.loginsOf(step) };
    return this.activateLocked(lock, step.target).catch((error) => {
      throw error instanceof Fault && error.cause instanceof Error && !isFault(error.cause)
        ? error.cause
        : error;
    });
  }

  private async activateLocked(lock: Installable, target: Target): Promise<ActivatedEnvironment> {
    const { kind, digest, logins } = lock;
    const made = this.active.has(digest) && target.runtime !== 'docker';
    const text = made ? '' : await this.build.remoteSync.withDownloads(lock.text);
    if (kind !== 'image' && target.runtime !== 'docker') {
      const activation =
        this.active.get(digest) ??
        this.inWorkspace(
          'install the environment',
          (workspace) => this.install(kind, text, workspace),
          logins,
        );
      this.active.set(digest, activation);
      return { activation: await activation, image: undefined };
    }
    if (target.runtime !== undefined && target.runtime !== 'docker')
      throw new PipelineError([{ ...IMAGE_NEEDS_DOCKER, place: target.environment?.where() }]);
    const image =
      this.images.get(digest) ??
      this.withImages(
        'get the image',
        (images) => {
          if (kind === 'image') return images.obtain(text);
          if (kind.dockerfile) return images.obtainFor(kind.dockerfile(text));
          throw new Error('this kind of environment has no Dockerfile. Use `runtime: local`');
        },
        logins,
      );
    this.images.set(digest, image);
    return { activation: undefined, image: await image };
  }

  private async loadKinds(): Promise<void> {
    const loaders = (await loadPacks()).flatMap((pack) => Object.values(pack.environments ?? {}));
    this.kinds = await Promise.all(loaders.map((load) => load()));
  }

  private declared({ kind, declaration, where }: Declared): EnvironmentLock | Promise<void> {
    const name = canonicalJson(declaration);
    const known = this.locks.get(name);
    if (known) return known;
    const finder = this.build.finderFor(undefined);
    const filled = { ...declaration };
    for (const field of kind.fileFields) {
      const path = declaration[field];
      if (typeof path !== 'string') continue;
      const { base, names } = finder.find(path, [], where);
      if (names.length === 0) throw finder.nothingAt(path, where);
      filled[field] = names
        .map((file) => join(base, file))
        .map((file) => decodeProjectFile(finder.read(file), file, where))
        .join('\n');
    }
    const logins: Logins = async () => loginsIn(Object.values(filled).flat().join('\n'));
    const locking = this.inWorkspace(
      'lock the environment',
      (workspace) => kind.lock(filled, workspace),
      logins,
    );
    return this.remember(name, kind, locking, logins);
  }

  private named({
    image,
    platform,
  }: Extract<Environment, { image: string }>): EnvironmentLock | Promise<void> {
    const name = `${platform} ${image}`;
    const lock = (): Promise<string> =>
      this.withImages('lock the image', (images) => images.lockNamed(image, platform));
    return this.locks.get(name) ?? this.remember(name, 'image', lock());
  }

  private remember(
    name: string,
    kind: Installable['kind'],
    locking: Promise<string>,
    logins?: Logins,
  ): Promise<void> {
    const done = locking.then((text) => {
      this.locks.set(name, { kind, digest: digestOf(text), text: () => text, logins });
    });
    this.locks.set(name, done);
    return done;
  }

  private withImages<T>(purpose: string, work: (images: Images) => Promise<T>, logins?: Logins): Promise<T> {
    return this.inWorkspace(
      purpose,
      async (workspace) => work(new (await import('./images.js')).Images(this.build, workspace)),
      logins,
    );
  }

  private async install(kind: EnvironmentKind, lock: string, workspace: StepWorkspace): Promise<Activation> {
    const { store, signal } = this.build;
    // An installation holds absolute paths, so one in a store that has been moved is not reused.
    const name = digestOf([lock, await kind.site(lock, workspace), store.folder].join('\0')).slice(0, 24);
    const folder = `${store.folder}/environments/${name}`;
    const record = `${folder}/activation.json`;
    await store.locks.acquire(`environment-${name}`, signal);
    try {
      const saved = store.touch(record) ? parseActivation(readIfAny(record)) : undefined;
      if (saved) return saved;
      this.build.notify(`installing the environment ${digestOf(lock).slice(0, 10)}`);
      removeTree(folder);
      makeFolder(folder);
      workspace.fs.allow(folder);
      const installed = await kind.install(lock, folder, workspace);
      const activation = { ...installed, expose: [...installed.expose, folder] };
      const body = JSON.stringify(activation);
      writeAtomically(record, `${digestOf(body)}\n${body}`, store.locks.temporaryPath());
      return activation;
    } finally {
      store.locks.release(`environment-${name}`);
    }
  }

  private async inWorkspace<T>(
    purpose: string,
    work: (workspace: StepWorkspace) => Promise<T>,
    logins?: Logins,
  ): Promise<T> {
    const { build } = this;
    const { StepWorkspace } = await import('../execute/workspace.js');
    // A dry run gets no further than the first question that has no answer on record.
    const folder = build.options.dryRun ? undefined : build.locks.temporaryPath();
    const site = {
      build,
      target: undefined,
      folder: folder ?? '/dev/null',
      log: folder ? `${folder}.log` : '/dev/null',
      ...NO_ENVIRONMENT,
      env: {},
      secrets: {},
      secretsRead: {},
      gpus: [],
      links: [],
      tools: undefined,
    };
    const workspace = new StepWorkspace(site, build.signal, undefined, logins);
    try {
      return await work(workspace);
    } catch (error) {
      throw error instanceof LookupNeeded
        ? error
        : new Fault(`cannot ${purpose}: ${messageOf(error)}`, { cause: error });
    } finally {
      await workspace.close();
      if (folder) {
        removeTree(folder);
        removeFile(site.log);
      }
    }
  }
}

function parseActivation(bytes: Buffer | undefined): Activation | undefined {
  const [checksum, body = ''] = bytes?.toString().split('\n') ?? [];
  return checksum === digestOf(body) ? JSON.parse(body) : undefined;
}
