// Installing an environment, or getting its image, when a step has to run in it.

import { posix } from 'node:path';
import type { Activation, Installer } from '../../api/pack.js';
import type { InputFile } from '../../api/rule.js';
import { Fault, isFault, PipelineError } from '../../errors.js';
import { IMAGE_NEEDS_CONTAINER, type Target, usesApptainer } from '../../pipeline/model.js';
import { digestOf } from '../../store/digest.js';
import { makeFolder, readIfAny, removeTree, writeAtomically } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Build } from '../build-state.js';
import type { KnownLogin } from '../credentials/sandbox-credentials.js';
import type { ActivatedEnvironment } from '../execute/command-context.js';
import type { Executor } from '../execute/executor.js';
import type { EnvironmentActivator } from '../execute/rules/run-rule.js';
import type { StepWorkspace } from '../execute/workspace.js';
import type { InstallableLock, PreparedStep } from '../keys/prepared-step.js';
import type { Step } from '../step.js';
import { type EnvironmentLocks, installers } from './environment-locks.js';
import { inWorkspace, NO_ENVIRONMENT, withImages } from './setup-workspace.js';

const IN_IMAGE: Activation = { path: [], env: {}, passEnv: [], expose: [] };

export class EnvironmentInstaller implements EnvironmentActivator {
  private readonly build: Build;
  private readonly active = new Map<string, Promise<Activation>>();
  private readonly images = new Map<string, Promise<string>>();

  constructor(
    private readonly executor: Executor,
    private readonly locks: EnvironmentLocks,
  ) {
    this.build = executor.build;
  }

  async activate({ lock, inputs, step: { target } }: PreparedStep): Promise<ActivatedEnvironment> {
    if (!lock) return NO_ENVIRONMENT;
    const folders = Object.keys(lock.editable ?? {}).map((name) =>
      posix.dirname(String(inputs[name]?.value)),
    );
    const searched = (activation: Activation, variable: string): ActivatedEnvironment['activation'] => ({
      ...activation,
      search: { variable, folders: [...new Set(folders)] },
    });
    if (lock.kind === 'active') {
      if (!lock.found)
        throw new Fault('it has to run, and the environment that cmbuild.lock describes is not active here');
      return { activation: searched(lock.found.activation, lock.found.searchVariable), image: undefined };
    }
    const activated = await this.activateLocked(lock, target);
    if (folders.length === 0 || lock.searchVariable === undefined) return activated;
    return { ...activated, activation: searched(activated.activation ?? IN_IMAGE, lock.searchVariable) };
  }

  async activateOwn(lockFile: string, text: string, step: Step): Promise<ActivatedEnvironment> {
    const kind = (await installers()).find((each) => each.lockFile === lockFile);
    if (!kind) throw new Fault(`no kind of environment has the lock file ${lockFile}`);
    const lock = { kind, digest: digestOf(text), text: () => text, logins: () => this.loginsOf(step) };
    return this.activateLocked(lock, step.target).catch((error) => {
      throw error instanceof Fault && error.cause instanceof Error && !isFault(error.cause)
        ? error.cause
        : error;
    });
  }

  async buildImage(
    workspace: StepWorkspace,
    files: Readonly<Record<string, InputFile>>,
    platform: string,
    network: boolean,
  ): Promise<string> {
    const { Images } = await import('./images.js');
    return new Images(this.build, workspace).lockBuilt(files, platform, network);
  }

  loginsOf(step: Step): Promise<readonly KnownLogin[]> {
    return this.locks.loginsOf(step);
  }

  private async activateLocked(lock: InstallableLock, target: Target): Promise<ActivatedEnvironment> {
    const { kind, digest, logins } = lock;
    if (lock.imageFile) {
      if (statIfAny(lock.imageFile.path)) return { activation: undefined, image: lock.imageFile.path };
      throw new Fault(`it has to run, and the image ${lock.imageFile.path} is not here`);
    }
    if (kind === 'image' && usesApptainer(target.runtime)) {
      const { pulledImage } = await import('./apptainer-images.js');
      return { activation: undefined, image: (await this.installed(pulledImage, lock)).expose[0] };
    }
    if (kind !== 'image' && target.runtime !== 'docker')
      return { activation: await this.installed(kind, lock), image: undefined };
    const text = await this.build.remoteSync.withDownloads(lock.text);
    if (target.runtime === 'local')
      throw new PipelineError([{ ...IMAGE_NEEDS_CONTAINER, place: target.environment?.where() }]);
    const image =
      this.images.get(digest) ??
      withImages(
        this.executor,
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

  private async installed(
    installer: Installer,
    { digest, text, logins }: InstallableLock,
  ): Promise<Activation> {
    const lock = this.active.has(digest) ? '' : await this.build.remoteSync.withDownloads(text);
    const activation =
      this.active.get(digest) ??
      inWorkspace(
        this.executor,
        'install the environment',
        (workspace) => this.install(installer, lock, workspace),
        logins,
      );
    this.active.set(digest, activation);
    return activation;
  }

  private async install(kind: Installer, lock: string, workspace: StepWorkspace): Promise<Activation> {
    const { store, signal } = this.build;
    // An installation holds absolute paths, so one in a store that has been moved is not reused.
    const name = digestOf([lock, await kind.machineIdentity(lock, workspace), store.folder].join('\0')).slice(
      0,
      24,
    );
    const folder = `${store.folder}/environments/${name}`;
    const record = `${folder}/activation.json`;
    await store.locks.acquire(`environment-${name}`, signal);
    try {
      let activation = store.touch(record) ? parseActivation(readIfAny(record)) : undefined;
      if (!activation) {
        this.build.notify(`installing the environment ${digestOf(lock).slice(0, 10)}`);
        workspace.progress('installing an environment');
        removeTree(folder);
        makeFolder(folder);
        workspace.allow(folder);
        const installed = await kind.install(lock, folder, workspace);
        activation = { ...installed, expose: [...installed.expose, folder] };
        const body = JSON.stringify(activation);
        writeAtomically(record, `${digestOf(body)}\n${body}`, store.locks.temporaryPath());
      }
      this.speedUp(kind, lock, folder, `speed-up-${name}`);
      return activation;
    } finally {
      store.locks.release(`environment-${name}`);
    }
  }

  private speedUp(kind: Installer, lock: string, folder: string, claim: string): void {
    const { locks } = this.build.store;
    const marker = `${folder}/sped-up`;
    if (!kind.speedUp || statIfAny(marker) || !locks.claim(claim)) return;
    const work = async (workspace: StepWorkspace): Promise<void> => {
      workspace.allow(folder);
      await kind.speedUp?.(lock, folder, workspace);
      workspace.write(marker, '');
    };
    this.executor.background.start((signal) =>
      inWorkspace(this.executor, 'speed up the environment', work, undefined, signal).finally(() =>
        locks.release(claim),
      ),
    );
  }
}

function parseActivation(bytes: Buffer | undefined): Activation | undefined {
  const [checksum, body = ''] = bytes?.toString().split('\n') ?? [];
  return checksum === digestOf(body) ? JSON.parse(body) : undefined;
}
