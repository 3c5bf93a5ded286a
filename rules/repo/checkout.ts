// The rule `repo.checkout`: archives a repository at one commit, or a plain folder.

import { defineRule, type Files, type InputFile, type RuleContext } from '../../src/index.js';
import { checkOut, currentHead, headOf, repositoryUrl, tooLarge, Unavailable } from '../lib/git.js';
import { writeJson } from '../lib/json.js';
import { NO_REPOSITORY, type Repository } from './records.js';
import { ARCHIVE, type ArchiveEntry, writeArchive } from './source-archive.js';

interface Settings {
  readonly url?: string;
  readonly megabytes: number;
}

type Step = RuleContext<Settings>;

const MAX_FILES = 200_000;
/** A clone's whole history may be this many times the limit on its files. */
const HISTORY_SIZE_FACTOR = 4;

export const checkout = defineRule<Settings>({
  description: 'Takes a repository at one commit, or a folder as it is',
  revision: 1,
  settings: {
    url: { description: 'The address of the git repository.', type: 'string' },
    megabytes: {
      description: 'A repository that is larger than this counts as unavailable.',
      type: 'number',
      exclusiveMinimum: 0,
      default: 500,
    },
  },
  inputs: {
    folder: { description: 'Give it a folder to read in place of the address.', optional: true },
    head: {
      description: 'If that folder is a clone, give it HEAD, packed-refs and shallow from its .git.',
      optional: true,
    },
    refs: { description: 'If that folder is a clone, give it .git/refs.', optional: true },
    objects: { description: 'If that folder is a clone, give it .git/objects.', optional: true },
  },
  out: ['repository.json', `${ARCHIVE}?`],

  // For a clone, only committed files count, since those are all that a reader gets.
  narrow: (inputs): Record<string, []> =>
    inputs.head?.some(({ name }) => name === 'HEAD') ? { folder: [] } : {},

  async run(step) {
    const url = repositoryUrl(step.settings.url ?? '') ?? null;
    let found: Repository;
    try {
      const { members, ...pinned } = await fetchSource(step, url);
      if (members.length === 0) throw new Unavailable('it is empty');
      if (members.length > MAX_FILES) throw new Unavailable(`it has more than ${MAX_FILES} files`);
      await writeArchive(step.fs.writeStream(ARCHIVE), members);
      found = { url, ...pinned, unavailable: null };
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      step.tag('unavailable');
      found = { ...NO_REPOSITORY, url, unavailable: error.message };
    }
    writeJson(step, 'repository.json', found);
  },
});

async function fetchSource(
  step: Step,
  url: string | null,
): Promise<Pick<Repository, 'commit' | 'date'> & { members: ArchiveEntry[] }> {
  const { megabytes } = step.settings;
  const exceeds = (files: readonly InputFile[], limit: number): boolean =>
    files.reduce((sum, { size }) => sum + size, 0) > limit * 2 ** 20;
  const files = step.files('folder');
  if (exceeds(files, megabytes) || exceeds(step.files('objects'), HISTORY_SIZE_FACTOR * megabytes))
    throw tooLarge(megabytes);
  if (files.length > 0) return { commit: null, date: null, members: [...files] };

  const local = step.files('head').length > 0 ? await copyGitObjects(step) : undefined;
  const from = local ?? url;
  if (from === null)
    throw new Unavailable('it is neither the address of a repository nor a folder with files in it');
  const commit = await (local ? currentHead(step, local) : headOf(step, from));
  const time = await checkOut(step, 'clone', { url: from, commit, megabytes });
  return { commit, date: time.slice(0, 10), members: cloneEntries(step.fs, '') };
}

/** Copies a clone's objects and refs, but not its configuration or hooks, which could run programs. */
async function copyGitObjects(step: Step): Promise<string> {
  for (const [input, to] of Object.entries({ head: '', refs: 'refs/', objects: 'objects/' })) {
    step.fs.makeFolder(`copy.git/${to}`);
    for (const file of step.files(input))
      if (!file.name.startsWith('info/')) await file.copy(`copy.git/${to}${file.name}`);
  }
  return `file://${encodeURI(step.folder)}/copy.git`;
}

/** The files and links below a folder of the clone, without `.git`. */
function cloneEntries(fs: Files, folder: string): ArchiveEntry[] {
  return fs.list(`clone/${folder}`).flatMap((entry): ArchiveEntry | ArchiveEntry[] => {
    const name = folder + entry;
    const path = `clone/${name}`;
    const info = entry === '.git' ? undefined : fs.stat(path);
    if (!info) return [];
    if (info.kind === 'folder') return cloneEntries(fs, `${name}/`);
    if (info.kind === 'link') return { name, link: fs.readLink(path) };
    return { name, size: info.size, executable: info.executable, chunks: () => fs.readStream(path) };
  });
}
