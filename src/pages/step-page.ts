// One step's page: its pack's view, why it ran, its files and its log.

import type { Block, Datum, Page } from '../api/blocks.js';
import type { State } from '../api/view.js';
import { LIMITS } from '../limits.js';
import { type FileEntry, isFolderEntry } from '../store/digest.js';
import type { Result } from '../store/results.js';
import { printable, withoutOverwritten } from '../text/decode.js';
import { formatSize } from '../text/units.js';
import { mayPreview, previewOf } from './file-previews.js';
import type { ProjectData, TargetStep } from './project-data.js';
import { badgeOf, isCurrent } from './step-states.js';
import { neededTargets } from './target-page.js';

const LOG_BYTES = 200 * 1024;
const PREVIEWS = 8;
const HEADINGS: Readonly<Partial<Record<State, string>>> = {
  stale: 'Why it would run',
  unbuilt: 'Why it would run',
  running: 'Why it is running',
  stored: 'Why it would be restored',
  failed: 'Why it failed',
  invalid: 'Why it cannot run',
  blocked: 'Why it is blocked',
  omitted: 'Why it is omitted',
};

const WITHHELD: Block = {
  kind: 'text',
  tone: 'quiet',
  text: 'The report does not name this target, so its command, log and files are left out.',
};

export async function stepPage(project: ProjectData, located: TargetStep): Promise<Page> {
  const { target, step } = located;
  const result = project.resultOf(step);
  const isAttempt = step.state === 'running' || step.state === 'failed';
  const own: Block[] = [
    factsOf(located, isAttempt ? undefined : result),
    ...neededTargets(project, target),
    ...reasonsOf(project, located, result),
    ...(target.withheld
      ? [WITHHELD]
      : isAttempt || result
        ? [logOf(await readLog(project, located, isAttempt ? undefined : result), step.state === 'running')]
        : []),
    ...(result ? await filesOf(project, located, result) : []),
  ];
  const view = result ? await project.viewBlocks(located) : [];
  const outdated: Block[] =
    result && !isCurrent(step)
      ? [{ kind: 'text', tone: 'warn', text: 'The results here are those of an earlier run.' }]
      : [];
  const { subject } = step;
  const about: Block[] =
    subject !== undefined && (await project.summary()).pages.has(subject)
      ? [
          {
            kind: 'links',
            label: 'One of the steps about',
            links: [{ text: subject, route: `about/${subject}` }],
          },
        ]
      : [];
  const tabs = [
    { title: project.viewTitleOf(target) ?? '', blocks: view },
    { title: 'Log, files and reasons', blocks: own },
  ];
  return {
    title: step.item || target.name,
    trail: [
      { text: 'Overview', route: '' },
      ...(step.item ? [{ text: target.name, route: `target/${target.name}` }] : []),
    ],
    badges: [badgeOf(project, target, step)],
    lead: target.description,
    blocks: [
      ...about,
      ...outdated,
      ...(view.length > 0 ? [{ kind: 'tabs', tabs: isAttempt ? tabs.reverse() : tabs } as const] : own),
    ],
  };
}

/** The result's log or, without a result, the last attempt's. */
async function readLog(
  { reader }: ProjectData,
  { target, step }: TargetStep,
  result: Result | undefined,
): Promise<Buffer | undefined> {
  if (!result) return reader.attemptLog(step, target);
  const log =
    result.log === undefined ? Buffer.alloc(0) : await reader.blob(result.log, 2 * LIMITS.storedLogBytes);
  return log && reader.redact(log, target);
}

function factsOf({ target, step: { failure, key } }: TargetStep, result: Result | undefined): Block {
  const at = result?.finished ?? (failure && new Date(failure.at).toISOString());
  const cost = result?.cost;
  return {
    kind: 'facts',
    facts: [
      ['Recipe', target.rule ?? 'a command'],
      ['Time', result?.seconds ?? failure?.seconds ?? null, 'seconds'],
      ['Ended', at ? `${at.slice(0, 19).replace('T', ' ')} UTC` : null],
      ['Model calls', cost?.calls ?? null],
      ['Tokens', cost?.tokens ?? null],
      ['Cost', cost ? (cost.dollars ?? 'its profile has no price') : null, 'dollars'],
      ['GPUs', result?.gpus?.join(', ') ?? null],
      ['Labels', result?.marks.tags?.join(', ') ?? null],
      ['Key', (result && key?.slice(0, 16)) ?? null],
    ],
  };
}

function reasonsOf(project: ProjectData, { step, target }: TargetStep, result: Result | undefined): Block[] {
  const { state, reason, cause, failure, details = [], history } = step;
  const redacted = (text: string): string => project.reader.redact(Buffer.from(text), target).toString();
  const section = (title: string, text: string, lines: readonly string[]): Block => ({
    kind: 'section',
    title,
    blocks: [
      { kind: 'text', text: printable(text) },
      ...(lines.length > 0 && !target.withheld
        ? [{ kind: 'code', text: printable(redacted(lines.join('\n'))) } as const]
        : []),
    ],
  });
  const heading = HEADINGS[state];
  const blocks = heading && reason ? [section(heading, reason, details)] : [];
  if (cause !== undefined)
    blocks.push({ kind: 'links', label: 'The step that failed', links: [{ text: cause, step: cause }] });
  const again =
    heading && state !== 'running' && state !== 'omitted' && project.commandFor(target, step.id, step);
  if (again) blocks.push({ kind: 'links', label: 'To build it', links: [{ text: again, isCode: true }] });
  if (history && result && !heading) {
    const before = history.previous === undefined ? undefined : project.reader.result(history.previous);
    const title = history.status === 'ran' ? 'Why it ran' : 'Why it was restored';
    blocks.push(section(title, history.reason, before ? project.reader.changes(before, result) : []));
  }
  const command = heading ? failure?.command : result?.fingerprint.fields.command;
  if (command !== undefined && !target.withheld)
    blocks.push({
      kind: 'section',
      title: 'Command',
      blocks: [{ kind: 'code', text: redacted(command).slice(0, 10_000) }],
    });
  return blocks;
}

function logOf(bytes: Buffer | undefined, follow: boolean): Block {
  const log = bytes && withoutOverwritten(bytes.toString());
  const cut = log !== undefined && log.length > LOG_BYTES;
  const note =
    log === undefined
      ? 'It is not in the store.'
      : cut
        ? `This is the last ${formatSize(LOG_BYTES)}. \`cmbuild log\` prints the rest.`
        : log.length === 0 && `It ${follow ? 'has printed nothing yet' : 'printed nothing'}.`;
  const blocks: Block[] = note ? [{ kind: 'text', tone: 'quiet', text: note }] : [];
  if (log?.length) blocks.push({ kind: 'code', text: printable(log.slice(-LOG_BYTES)), follow: true });
  return { kind: 'section', title: 'Log', blocks };
}

async function filesOf(project: ProjectData, { target, step }: TargetStep, result: Result): Promise<Block[]> {
  const files = result.files.filter((file) => !isFolderEntry(file));
  if (files.length === 0) return [];
  const isDownloadable = (file: FileEntry): boolean => project.isDownloadable(target, result, file);
  const rows = files.map((file): Datum[] => [
    project.downloadOf({ target, step }, result, file),
    file.size,
    file.digest.slice(0, 16),
  ]);
  const columns = [{ name: 'File' }, { name: 'Size', unit: 'bytes' }, { name: 'SHA-256' }] as const;
  const blocks: Block[] = [
    { kind: 'section', title: 'Files', look: 'plain', blocks: [{ kind: 'table', columns, rows }] },
  ];
  for (const file of files.filter(isDownloadable).filter(mayPreview).slice(0, PREVIEWS)) {
    const bytes = await project.reader.blob(file.digest, file.size);
    const preview = bytes && previewOf(file.path, bytes);
    const look = preview?.kind === 'image' || files.length === 1 ? undefined : 'folded';
    if (preview) blocks.push({ kind: 'section', title: file.path, look, blocks: [preview] });
  }
  return blocks;
}
