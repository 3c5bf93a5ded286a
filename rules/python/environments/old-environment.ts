// Installing an environment for an old Python that uv does not support. Each wheel is unpacked once, in
// the user's cache, and hard-linked from there.

import os from 'node:os';
import { dirname } from 'node:path';
import { parse as parseIni } from 'ini';
import { Fault, isRecord, type Workspace, withoutLogins } from '../../../src/index.js';
import { minorOf } from '../history.js';
import type { Lock } from '../locking/lock-file.js';
import { pinsIn } from '../locking/pin-list.js';
import { versionKey } from '../locking/versions.js';
import { type Archive, archiveFor, isWheel } from '../releases/archives.js';
import { findInIndex } from '../releases/dependencies.js';
import { download } from '../releases/package-index.js';
import { Releases } from '../releases/releases.js';
import { causeOfFailedBuild, keepFailedBuilds } from './failed-builds.js';
import type { Interpreter } from './interpreter.js';
import { addToSitePackages } from './site-packages.js';

/** The last versions that run on Python 2.7 and 3.5. */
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
    if (os.platform() !== 'linux' || os.arch() !== 'x64')
      throw new Fault(
        `packages for Python ${this.interpreter.version} were built for Linux on x86-64 alone. Use \`runtime: docker\``,
      );
    const pins = pinsIn(lines);
    if (pins.size < lines.length)
      throw new Error('a lock for an old Python can hold only lines such as numpy==1.11.1');
    this.createVenv();
    const sources: [string, Archive][] = [];
    for (const [name, version] of pins) {
      const archive = await this.archiveOf(name, version);
      if (isWheel(archive)) this.link(await this.unpackWheel(name, archive));
      else sources.push([name, archive]);
    }
    // A setup.py may import another package, so failed builds are retried for as long as any build succeeds.
    for (let left = sources; left.length > 0; ) {
      const failed: [[string, Archive], string][] = [];
      for (const source of left) {
        const output = await this.build(...source);
        if (output !== undefined) failed.push([source, output]);
      }
      if (failed.length < left.length) {
        left = failed.map(([source]) => source);
        continue;
      }
      const [first] = failed;
      if (first && !lenient) throw new Error(describeFailedBuild(first[0][1], first[1]));
      const reasons = new Map(
        failed.map(([[name], output]) => [name, causeOfFailedBuild(withoutLogins(output))]),
      );
      keepFailedBuilds(reasons, this.venv, this.workspace);
      break;
    }
    this.writeScripts();
  }

  /** Python 2 has no venv module. But a copy of any Python uses the `lib` folder beside it as its prefix. */
  private createVenv(): void {
    const { executable, prefix, version } = this.interpreter;
    const library = `python${minorOf(version)}`;
    const { fs, host } = this.workspace;
    fs.makeFolder(this.packages);
    fs.write(`${this.venv}/bin/python`, host.read(executable), { executable: true });
    for (const name of [library, `python${version[0]}`]) fs.symlink('python', `${this.venv}/bin/${name}`);
    fs.symlink(`${prefix}/include`, `${this.venv}/include`);
    // Debian's Python looks under this name.
    fs.symlink('site-packages', `${dirname(this.packages)}/dist-packages`);
    for (const folder of ['lib', `lib/${library}`]) {
      for (const name of host.list(`${prefix}/${folder}`))
        if (!fs.stat(`${this.venv}/${folder}/${name}`))
          fs.symlink(`${prefix}/${folder}/${name}`, `${this.venv}/${folder}/${name}`);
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

  private async downloadInto(name: string, archive: Archive, folder: string): Promise<string> {
    const path = `${folder}/${archive.filename}`;
    await download(await findInIndex(name, archive, this.workspace), path, this.workspace);
    return path;
  }

  private async unpackWheel(name: string, archive: Archive): Promise<string> {
    const { executable, version } = this.interpreter;
    const label = `wheel-${minorOf(version)}-${archive.filename.slice(0, 150)}-${archive.size}`;
    const folder = await this.workspace.tool(label, async (into) => {
      const wheel = await this.downloadInto(name, archive, into);
      const argv = [executable, '-E', '-S', '-W', 'ignore', '-c', UNPACK, wheel, `${into}/unpacked`];
      const { exitCode, stderr } = await this.workspace.run({ argv, cwd: 'empty', onHost: true });
      if (exitCode !== 0)
        throw new Fault(`cannot unpack ${archive.filename}: ${stderr.trim().split('\n').at(-1)}`);
      this.workspace.fs.remove(wheel);
    });
    return `${folder}/unpacked`;
  }

  private link(from: string): void {
    addToSitePackages(this.workspace.fs, from, this.packages, 'link');
  }

  /** Runs the package's setup.py in the sandbox. Gives its output if that fails. */
  private async build(name: string, archive: Archive): Promise<string | undefined> {
    const { workspace, interpreter, venv } = this;
    const tools: string[] = [];
    for (const [tool, version] of Object.entries(BUILD_TOOLS))
      tools.push(await this.unpackWheel(tool, await this.archiveOf(tool, version)));
    const label = `source-${archive.filename.slice(0, 150)}-${archive.size}`;
    const source = await workspace.tool(
      label,
      async (into) => void (await this.downloadInto(name, archive, into)),
    );
    const certificates = workspace.host.certificateFiles();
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
    workspace.fs.remove(folder);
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
    const built = `${folder}/built`;
    if (exitCode === 0 && workspace.fs.stat(built)?.kind === 'folder') return void this.link(built);
    if (/NewConnectionError|No space left|ReadTimeoutError|cmbuild cannot reach/.test(stderr))
      throw new Fault(describeFailedBuild(archive, stderr));
    return stderr;
  }

  /** Writes a launcher in bin/ for each package's `console_scripts`. */
  private writeScripts(): void {
    const { fs } = this.workspace;
    for (const folder of fs.list(this.packages).filter((name) => name.endsWith('-info'))) {
      const file = `${this.packages}/${folder}/entry_points.txt`;
      for (const [name, code] of fs.stat(file) ? consoleScripts(fs.read(file).toString()) : []) {
        const [path, script] = [
          `${this.venv}/bin/${name}`,
          `#!/bin/sh\nexec "\${0%/*}/python" -c '${code}' "$@"\n`,
        ];
        if (!fs.stat(path)) fs.write(path, script, { executable: true });
      }
    }
  }
}

function describeFailedBuild({ filename }: Archive, output: string): string {
  return `${filename} does not build: ${output.trim().replace(/\s+/g, ' ').slice(-600)}`;
}

/** The Python code for each command in an entry_points.txt. No part of it can hold a quote. */
export function consoleScripts(entryPoints: string): [name: string, code: string][] {
  // Old packages indent their lines, and `ini` would not take an indented line for a section's heading.
  const scripts: unknown = parseIni(entryPoints.replace(/^[ \t]+/gm, '')).console_scripts;
  return Object.entries(isRecord(scripts) ? scripts : {}).flatMap(([name, target]) => {
    const [, module, first, rest] = /^([\w.]+):(\w+)([\w.]*)/.exec(String(target)) ?? [];
    if (module === undefined || !/^\w[\w.-]*$/.test(name)) return [];
    return [
      [
        name,
        `import sys; from ${module} import ${first}; sys.argv[0] = "${name}"; sys.exit(${first}${rest}())`,
      ],
    ];
  });
}
