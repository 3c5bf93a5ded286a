// Writing a first pipeline for a folder.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { Template } from '../api/pack.js';
import { loadPacks } from '../api/pack-registry.js';
import { usageError } from '../errors.js';
import { isClutter, join } from '../pipeline/glob.js';
import { host } from '../runtime/host.js';
import type { TrustOptions } from '../store/cache-origin.js';
import { statIfAny } from '../store/disk/signature.js';
import { locateProject, pipelineName } from '../store/project.js';
import { decodeProjectFile } from '../text/decode.js';
import { bytewise } from '../text/order.js';

type Written = ReturnType<Template>;

const DEEPEST = 8;

const EXAMPLE = `# Build with \`cmbuild\`, change a name or the greeting, and build again.
vars:
  greeting: Hello

targets:
  greet:
    each: { name: [Ada, Emmy] }
    out: [greeting.txt]
    run: echo \${{ vars.greeting }}, \${{ each.name }} > greeting.txt

  all:
    gather: { greetings: ":greet/greeting.txt" }
    out: [all.txt]
    run: cat \${{ in.greetings }} > all.txt

default: [all]
`;

/** Gives a sentence on what was written. */
export async function writeStarter(options: TrustOptions, words: readonly string[]): Promise<string> {
  const project = locateProject(options);
  const name = pipelineName(project);
  if (!existsSync(project.root)) throw usageError(`there is no folder ${project.root}`, 'Make it first.');
  if (existsSync(project.pipeline))
    throw usageError(
      `${name} already exists, and was left as it is`,
      'Move it away, or name another file with -f.',
    );
  const chosen =
    words.length > 0
      ? await fromTemplate(project.root, words, !!options.trustFolder)
      : await forFiles(project.root);
  writeFileSync(project.pipeline, chosen.pipeline, { flag: 'wx' });
  for (const [path, text] of Object.entries(chosen.files ?? {}))
    if (!existsSync(`${project.root}/${path}`)) writeFileSync(`${project.root}/${path}`, text);
  return `Wrote ${name}: ${chosen.summary}.`;
}

async function fromTemplate(
  root: string,
  [name = '', ...sources]: readonly string[],
  trusted: boolean,
): Promise<Written> {
  const templates = new Map((await loadPacks()).flatMap((pack) => Object.entries(pack.templates ?? {})));
  const load = templates.get(name);
  if (load) return (await load())(sources, root, trusted, host);
  throw usageError(
    `there is no template "${name}"`,
    `Choose from: ${[...templates.keys()].join(', ')}. For another folder, write: cmbuild -C FOLDER init`,
  );
}

async function forFiles(root: string): Promise<Written> {
  const files = filesBelow(root, '', 0).sort(bytewise);
  for (const pack of await loadPacks()) {
    const starter = (await pack.starter?.())?.(files, (path) =>
      decodeProjectFile(readFileSync(`${root}/${path}`), path),
    );
    if (starter) return starter;
  }
  return { pipeline: EXAMPLE, summary: 'a small example. Run `cmbuild` to build it' };
}

function filesBelow(root: string, folder: string, depth: number): string[] {
  const entries = readdirSync(`${root}/${folder}`, { withFileTypes: true });
  // An installed environment is none of the user's work, though it may be in their folder.
  if (depth > 0 && entries.some(({ name }) => name === 'pyvenv.cfg' || name === 'conda-meta'))
    return [`${folder}/`];
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.') || isClutter(entry.name) || path === 'outputs' || path === 'cache')
      return [];
    const isFolder = entry.isSymbolicLink()
      ? statIfAny(`${root}/${path}`)?.isDirectory()
      : entry.isDirectory();
    if (!isFolder) return path;
    return depth < DEEPEST ? filesBelow(root, path, depth + (entry.isSymbolicLink() ? 3 : 1)) : [];
  });
}
