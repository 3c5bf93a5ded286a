// An environment for a Python that uv does not serve. Each wheel is unpacked once, in the user's
// cache, and linked from there.

import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { Fault, type Workspace } from '../../../src/index.js';
import { minorOf } from '../history.js';
import type { Lock } from '../locking/lock.js';
import { pinsIn } from '../locking/pin-list.js';
import { versionKey } from '../locking/versions.js';
import { type Archive, archiveFor, isWheel } from '../releases/archives.js';
import { locate } from '../releases/dependencies.js';
import { download } from '../releases/package-index.js';
import { Releases } from '../releases/releases.js';
import type { Interpreter } from './interpreter.js';

/** The last of each that runs on Python 2.7 and 3.5. */
const BUILD_TOOLS = { pip: '20.3.4', setuptools: '44.1.1', wheel: '0.37.1' };

/** With -S no .pth file is read, so none of a package's code runs. */
const UNPACK = `import compileall, os, re, sys, zipfile
wheel, folder = sys.argv[1:]
archive = zipfile.ZipFile(wheel)
for member in archive.infolist():
    path = archive.extract(member, folder)
    if member.external_attr >> 16 & 0o100: os.chmod(path, 0o755)
sys.stdout = open(os.devnull, "w")
compileall.compile_dir(folder, maxlevels=30, rx=re.compile("/unpacked/.*/tests?/"), quiet=1)`;

export class OldEnvironment {
  private readonly packages: string;

  constructor(
    private readonly venv: string,
    private readonly interpreter: Interpreter,
    private readonly workspace: Workspace,
  ) {
    this.packages = `${venv}/lib/python${minorOf(interpreter.version)}/site-packages`;
  }

  async install({ lines, lenient }: Lock): Promise<void> {
    if (process.platform !== 'linux' || process.arch !== 'x64')
      throw new Fault(
        `packages for Python ${this.interpreter.version} were built for Linux on x86-64 alone. Use \`runtime: docker\``,
      );
    const pins = pinsIn(lines);
    if (pins.size < lines.length)
      throw new Error('a lock for an old Python can hold only lines such as numpy==1.11.1');
    this.layOut();
    const sources: [string, Archive][] = [];
    for (const [name, version] of pins) {
      const archive = await this.archiveOf(name, version);
      if (isWheel(archive)) this.link(await this.unpacked(name, archive));
      else sources.push([name, archive]);
    }
    // One may import another as it builds, so those that fail are tried again while any gets through.
    for (let left = sources; left.length > 0; ) {
      const failed: [[string, Archive], string][] = [];
      for (const source of left) {
        const complaint = await this.build(...source);
        if (complaint !== undefined) failed.push([source, complaint]);
      }
      if (failed.length === left.length && !lenient) throw new Error(failed[0]?.[1]);
      left = failed.length === left.length ? [] : failed.map(([source]) => source);
    }
    this.writeScripts();
  }

  /** Python 2 has no venv. But any Python that finds its library beside a copy of itself settles there. */
  private layOut(): void {
    const { executable, prefix, version } = this.interpreter;
    const library = `python${minorOf(version)}`;
    mkdirSync(this.packages, { recursive: true });
    mkdirSync(`${this.venv}/bin`);
    copyFileSync(executable, `${this.venv}/bin/python`);
    for (const name of [library, `python${version[0]}`]) symlinkSync('python', `${this.venv}/bin/${name}`);
    symlinkSync(`${prefix}/include`, `${this.venv}/include`);
    // Debian's Python looks under this name.
    symlinkSync('site-packages', `${dirname(this.packages)}/dist-packages`);
    for (const folder of ['lib', `lib/${library}`]) {
      for (const name of readdirSync(`${prefix}/${folder}`))
        if (!existsSync(`${this.venv}/${folder}/${name}`))
          symlinkSync(`${prefix}/${folder}/${name}`, `${this.venv}/${folder}/${name}`);
    }
  }

  private async archiveOf(name: string, version: string): Promise<Archive> {
    const find = async (day?: string) =>
      (await new Releases(this.workspace, 'index', day).listed(name))?.find(
        (each) => versionKey(each.version) === versionKey(version),
      );
    const release = (await find()) ?? (await find(new Date().toISOString().slice(0, 10)));
    const archive = release && archiveFor(release, this.interpreter.version);
    if (archive) return archive;
    throw new Error(
      `the package index has no file of ${name} ${version} for Python ${this.interpreter.version}`,
    );
  }

  private async fetched(name: string, archive: Archive, folder: string): Promise<string> {
    const path = `${folder}/${archive.filename}`;
    await download(await locate(name, archive, this.workspace), path, this.workspace);
    return path;
  }

  private async unpacked(name: string, archive: Archive): Promise<string> {
    const { executable, version } = this.interpreter;
    const label = `wheel-${minorOf(version)}-${archive.filename.slice(0, 150)}-${archive.size}`;
    const folder = await this.workspace.tool(label, async (into) => {
      const wheel = await this.fetched(name, archive, into);
      const argv = [executable, '-E', '-S', '-W', 'ignore', '-c', UNPACK, wheel, `${into}/unpacked`];
      const { exitCode, stderr } = await this.workspace.run({ argv, cwd: 'empty', onHost: true });
      if (exitCode !== 0)
        throw new Fault(`cannot unpack ${archive.filename}: ${stderr.trim().split('\n').at(-1)}`);
      rmSync(wheel);
    });
    return `${folder}/unpacked`;
  }

  /** Links are not followed, since one could point at any of the user's files. */
  private link(from: string, to = this.packages): void {
    mkdirSync(to, { recursive: true });
    for (const entry of readdirSync(from, { withFileTypes: true })) {
      const [source, target] = [`${from}/${entry.name}`, `${to}/${entry.name}`];
      if (entry.isDirectory())
        this.link(source, /\.data\/(pure|plat)lib$/.test(source) ? this.packages : target);
      if (!entry.isFile() || existsSync(target)) continue;
      try {
        linkSync(source, target);
      } catch {
        copyFileSync(source, target);
      }
    }
  }

  /** Runs its setup.py, in the sandbox. Gives the complaint if that fails. */
  private async build(name: string, archive: Archive): Promise<string | undefined> {
    const { workspace, interpreter, venv } = this;
    const tools: string[] = [];
    for (const [tool, version] of Object.entries(BUILD_TOOLS))
      tools.push(await this.unpacked(tool, await this.archiveOf(tool, version)));
    const label = `source-${archive.filename.slice(0, 150)}-${archive.size}`;
    const source = await workspace.tool(
      label,
      async (into) => void (await this.fetched(name, archive, into)),
    );
    const certificates = [process.env.PIP_CERT, process.env.SSL_CERT_FILE].flatMap((path) =>
      path && existsSync(path) ? path : [],
    );
    const pip = [
      `${venv}/bin/python`,
      '-m',
      'pip',
      'install',
      '--no-deps',
      '--no-cache-dir',
      '--disable-pip-version-check',
    ];
    const folder = `build-${name}`;
    rmSync(`${workspace.folder}/${folder}`, { recursive: true, force: true });
    const { exitCode, stderr } = await workspace.run({
      argv: [...pip, '--quiet', '--target', 'built', `${source}/${archive.filename}`],
      env: { PYTHONPATH: tools.join(':'), PYTHONDONTWRITEBYTECODE: '1' },
      passEnv: ['PIP_*INDEX_URL', 'PIP_CERT', 'PIP_TRUSTED_HOST', 'OPENBLAS_*'],
      sandbox: {
        folder,
        network: !workspace.offline,
        expose: [venv, source, ...tools, ...interpreter.folders, ...certificates],
      },
      onHost: true,
    });
    const built = readdirSync(`${workspace.folder}/${folder}`, { withFileTypes: true }).find(
      (each) => each.name === 'built',
    );
    if (exitCode === 0 && built?.isDirectory()) return void this.link(`${workspace.folder}/${folder}/built`);
    const complaint = `${archive.filename} does not build: ${stderr.trim().replace(/\s+/g, ' ').slice(-600)}`;
    if (/NewConnectionError|No space left|ReadTimeoutError|cmbuild cannot reach/.test(stderr))
      throw new Fault(complaint);
    return complaint;
  }

  private writeScripts(): void {
    for (const folder of readdirSync(this.packages).filter((name) => name.endsWith('-info'))) {
      const file = `${this.packages}/${folder}/entry_points.txt`;
      const listed =
        /\[console_scripts\]([^[]*)/.exec(existsSync(file) ? readFileSync(file, 'utf8') : '')?.[1] ?? '';
      for (const [, name, module, first, rest] of listed.matchAll(
        /^\s*(\w[\w.-]*) *= *([\w.]+):(\w+)([\w.]*)/gm,
      )) {
        const code = `import sys; from ${module} import ${first}; sys.argv[0] = "${name}"; sys.exit(${first}${rest}())`;
        if (!existsSync(`${this.venv}/bin/${name}`))
          writeFileSync(`${this.venv}/bin/${name}`, `#!/bin/sh\nexec "\${0%/*}/python" -c '${code}' "$@"\n`, {
            mode: 0o755,
          });
      }
    }
  }
}
