// The recordings of what a notebook downloads. Every request is made from inside the sandbox, by recorder.py:
// this side only keeps the files, and trusts nothing in them.

import { isRecord, printable, type RuleContext } from '../../../src/index.js';
import { type Json, jsonIn } from '../../lib/json.js';
import { portableSource } from '../../python/index.js';
import type { Kernel } from '../running/kernel.js';

export interface Download {
  readonly address: string;
  readonly bytes: number;
}

export interface DownloadSettings {
  readonly record_downloads?: boolean;
}

const fileOf = (name: string): URL => new URL(`./${name}.py`, import.meta.url);
const [RECORDER, KERNEL_SETUP, PROGRAM] = [
  fileOf('recorder'),
  fileOf('kernel_setup'),
  fileOf('download_program'),
];
export const DOWNLOAD_FILES = [RECORDER, KERNEL_SETUP, PROGRAM];

export const DOWNLOAD_SETTINGS = {
  record_downloads: {
    description: 'Leaves what the notebook downloads in downloads/. It needs `network: true`.',
    type: 'boolean',
  },
};
export const DOWNLOAD_INPUTS = {
  downloads: {
    description: 'Give it the files that record_downloads left, to answer the same requests with no network.',
    optional: true,
  },
};

/** In the step's folder. The sandbox can read the first two. */
const RECORDINGS = 'download-recorder/recordings';
const PROGRAMS = 'download-recorder/programs';
const NEW_RECORDINGS = 'downloads';
/** In a run's folder, between the end of a cell and `collect`. */
const OUTBOX = '.cmbuild-downloads';
const RECORDING_FILE = /^[0-9a-f]{32}-\d{1,9}\.(body|json)$/;
const LARGEST_NOTE = 64 * 1024;

export class Downloads {
  /** The reason for each address that could not be had. */
  readonly failures = new Map<string, string>();
  private readonly usedByAddress = new Map<string, Download>();

  private constructor(private readonly step: RuleContext<DownloadSettings>) {}

  /** With the recordings of the input `downloads`, and those that the input `reference` made. */
  static async open(step: RuleContext<DownloadSettings>, inputs: readonly string[]): Promise<Downloads> {
    step.fs.makeFolder(RECORDINGS);
    for (const file of inputs.flatMap((input) => step.files(input))) {
      const name = file.name.replace(/^downloads\//, '');
      if (RECORDING_FILE.test(name)) await file.copy(`${RECORDINGS}/${name}`);
    }
    const recorder = await portableSource(RECORDER);
    step.write(`${PROGRAMS}/sitecustomize.py`, recorder);
    // -E keeps Python from loading the recorder a second time, as sitecustomize.py.
    const source = `${recorder}\n${await portableSource(PROGRAM)}`;
    for (const name of ['wget', 'curl'])
      step.fs.write(`${PROGRAMS}/${name}`, `#!/bin/sh\n"exec" "python" "-E" "$0" "$@"\n${source}`, {
        executable: true,
      });
    return new Downloads(step);
  }

  get isRecording(): boolean {
    return this.step.settings.record_downloads === true;
  }

  get used(): Download[] {
    return [...this.usedByAddress.keys()].sort().flatMap((address) => this.usedByAddress.get(address) ?? []);
  }

  /** The folder that a kernel has to be able to read. */
  get sharedFolder(): string {
    return `${this.step.folder}/download-recorder`;
  }

  async attach(kernel: Kernel): Promise<void> {
    const { folder } = this.step;
    const settings = {
      records: this.isRecording,
      recordings: `${folder}/${RECORDINGS}`,
      programs: `${folder}/${PROGRAMS}`,
      outbox: `${kernel.root}/${OUTBOX}`,
      has_own_home: !kernel.root.startsWith(folder),
    };
    // The driver's own folder holds IPYTHONDIR. It is left out of checkpoints, and removed at the end.
    const code = `(lambda environ, json: environ.update(CMBUILD_DOWNLOADS=json.dumps(dict(json.loads(${JSON.stringify(JSON.stringify(settings))}), pending=environ["IPYTHONDIR"] + "-downloads"))))(__import__("os").environ, __import__("json"))`;
    await kernel.run(code, { silent: true });
    await kernel.load(RECORDER, KERNEL_SETUP);
  }

  /** Takes what the kernel in that folder of the step's has handed over. */
  async collect(run: string): Promise<void> {
    const { step } = this;
    const outbox = `${run}/${OUTBOX}`;
    if (step.fs.stat(outbox)?.kind !== 'folder') return;
    const names = step.fs.list(outbox).filter((name) => step.fs.stat(`${outbox}/${name}`)?.kind === 'file');
    const recorded = names.filter((name) => this.isRecording && RECORDING_FILE.test(name));
    for (const name of recorded) {
      step.fs.copy(`${outbox}/${name}`, `${RECORDINGS}/${name}`);
      step.fs.link(`${RECORDINGS}/${name}`, `${NEW_RECORDINGS}/${name}`);
    }
    for (const name of names) if (name.endsWith('.note')) this.note(this.read(`${outbox}/${name}`));
    step.fs.remove(outbox);
    // A step that has asked the outside world runs again under --refresh.
    if (recorded.length > 0 && !step.offline) await step.ask('downloads', async () => true, 'bulk');
  }

  private note({ used, address, failure }: Json): void {
    if (typeof address === 'string' && !this.failures.has(shown(address)))
      this.failures.set(shown(address), printable(String(failure)).slice(0, 200));
    if (!RECORDING_FILE.test(`${used}.json`)) return;
    const { address: recorded } = this.read(`${RECORDINGS}/${used}.json`);
    const bytes = this.step.fs.stat(`${RECORDINGS}/${used}.body`)?.size;
    if (typeof recorded !== 'string' || bytes === undefined) return;
    const name = shown(recorded);
    this.failures.delete(name);
    this.usedByAddress.set(name, {
      address: name,
      bytes: Math.max(bytes, this.usedByAddress.get(name)?.bytes ?? 0),
    });
  }

  private read(path: string): Json {
    const size = this.step.fs.stat(path)?.size ?? Infinity;
    const value = size <= LARGEST_NOTE ? jsonIn(this.step.fs.read(path).toString()) : undefined;
    return isRecord(value) ? value : {};
  }
}

/** Without a login. */
function shown(address: string): string {
  return printable(address.replace(/^(\w+:\/\/)[^/@]*@/, '$1')).slice(0, 500);
}
