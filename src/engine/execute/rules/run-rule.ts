// Running a rule's body, with the context through which it acts.

import { appendFileSync } from 'node:fs';
import type { InputFile, RuleContext } from '../../../api/rule.js';
import { DISK_FULL, Fault } from '../../../errors.js';
import { timerDelay } from '../../../runtime/supervise.js';
import { digestOf } from '../../../store/digest.js';
import { isDiskFull } from '../../../store/disk/files.js';
import type { Marks, Result } from '../../../store/results.js';
import { canonicalJson } from '../../../text/order.js';
import { formatDuration } from '../../../text/units.js';
import type { KnownLogin } from '../../credentials/sandbox-credentials.js';
import { keyWithoutModel } from '../../keys/general-keys.js';
import type { PreparedStep } from '../../keys/prepared-step.js';
import { codeThatGaveUp } from '../../keys/prepared-step.js';
import type { Step } from '../../step.js';
import { idOf } from '../../step.js';
import type { ActivatedEnvironment, CommandContext } from '../command-context.js';
import { StepWorkspace } from '../workspace.js';
import { ownCommand } from './own-command.js';
import { inputReaders } from './rule-inputs.js';
import { type ModelAccess, RuleModels } from './rule-models.js';

type RuleWork = Exclude<PreparedStep['work'], string>;

/** What running a step needs of environments. */
export interface EnvironmentActivator {
  /** Makes the step's environment ready for its runtime. */
  activate(prepared: PreparedStep): Promise<ActivatedEnvironment>;
  /** The same, for a lock that a rule has made for itself. */
  activateOwn(lockFile: string, text: string, step: Step): Promise<ActivatedEnvironment>;
  /** Gives the text of the image's lock. */
  buildImage(
    workspace: StepWorkspace,
    files: Readonly<Record<string, InputFile>>,
    platform: string,
    network: boolean,
  ): Promise<string>;
  /** The logins in the inputs of this step and of those before it. */
  loginsOf(step: Step): Promise<readonly KnownLogin[]>;
}

export async function runRule(
  prepared: PreparedStep,
  { loaded, settings }: RuleWork,
  commandContext: CommandContext,
  environments: EnvironmentActivator,
  access: ModelAccess,
): Promise<Pick<Result, 'marks' | 'seconds' | 'answers' | 'cost' | 'gpus'>> {
  const { build, journal } = commandContext;
  const ending = new AbortController();
  const interrupt = (): void => ending.abort(build.signal.reason);
  // On a cluster the limit applies to each command, since the body's time includes waiting in the queue.
  const { timeout, runtime } = prepared.step.target;
  const seconds = 'timeout' in prepared.limits || runtime === 'slurm' ? undefined : timeout;
  const timer = setTimeout(
    () => seconds !== undefined && ending.abort(new Error(`timed out after ${formatDuration(seconds)}`)),
    timerDelay(seconds),
  );
  build.signal.addEventListener('abort', interrupt);
  journal?.divergence.signal.addEventListener('abort', () => ending.abort(journal.divergence.signal.reason));
  const workspace = new StepWorkspace(commandContext, ending.signal, prepared, () =>
    environments.loginsOf(prepared.step),
  );
  // The existence of the log shows other processes that the step is running.
  appendFileSync(commandContext.log, '');
  const tags = new Set<string>();
  let limit: Marks['limit'];
  const needed: Record<string, number> = {};
  const models = new RuleModels(prepared, loaded, access, commandContext.executor, ending.signal);

  const context: RuleContext<unknown> = {
    folder: workspace.folder,
    signal: workspace.signal,
    offline: workspace.offline,
    fs: workspace.fs,
    host: workspace.host,
    write: (path, data) => workspace.write(path, data),
    log: (text) => workspace.log(text),
    run: (command) => workspace.run(command),
    session: (command) => workspace.session(command),
    ask: (question, find, kind) => workspace.ask(question, find, kind),
    withLogins: (text) => workspace.withLogins(text),
    secret: (name) => workspace.secret(name),
    credential: (request) => workspace.credential(request),
    tool: (name, install) => workspace.tool(name, install),
    settings,
    limits: prepared.limits,
    ...models.context(),
    install: async (lockFile, lock) => {
      const entered = await environments.activateOwn(lockFile, lock, prepared.step);
      return {
        run: (command) => workspace.run(command, entered),
        session: (command) => workspace.session(command, entered),
      };
    },
    cmbuild: (words, folder) => workspace.run(ownCommand(words, folder, prepared.step.target, build.options)),
    prompt: async (question) => {
      const answer = await build.options.onPrompt?.(idOf(prepared.step), question);
      if (answer === undefined) throw new Fault('it has a question for you, and there is no more input');
      return answer;
    },
    ...inputReaders(prepared, loaded.name, build, workspace),
    buildImage: async (given, platform) => {
      const network = prepared.step.target.network ?? true;
      workspace.write('image.lock', await environments.buildImage(workspace, given, platform, network));
    },
    report: async (options) => {
      if (!loaded.rule.reports) throw new Error(`the rule "${loaded.name}" has to declare \`reports: true\``);
      await (await import('../write-report.js')).writeReport(prepared, build, workspace, options);
    },
    progress: (activity) => workspace.progress(activity),
    tag: (label) => void tags.add(label),
    limitedBy: (name) => {
      const value = prepared.limits[name];
      if (value === undefined)
        throw new Error(`"${name}" is not among the limits of the rule "${loaded.name}"`);
      limit = { name, value };
    },
    needed: (name, count) => {
      if (!loaded.rule.maxima?.includes(name))
        throw new Error(`"${name}" is not among the maxima of the rule "${loaded.name}"`);
      needed[name] = count;
    },
  };

  try {
    build.signal.throwIfAborted();
    const aborted = new Promise<never>((_resolve, reject) =>
      ending.signal.addEventListener('abort', () => reject(ending.signal.reason)),
    );
    aborted.catch(() => undefined);
    // The settings have been checked against the rule's schema, which is what gives them their type.
    await Promise.race([loaded.rule.run(context as RuleContext<never>), aborted]);
    if (journal?.isReplaying) journal.diverge();
  } finally {
    clearTimeout(timer);
    build.signal.removeEventListener('abort', interrupt);
    await workspace.close();
  }
  // A rule may record a crash as its result, but a crash caused by a full disk must not be cached.
  if (isDiskFull(commandContext.folder)) throw new Fault(DISK_FULL);
  if (workspace.ranUnsandboxed) tags.add('unsandboxed');
  const answers = workspace.answers.size > 0 ? [...workspace.answers.values()] : undefined;
  const code = codeThatGaveUp(prepared, [...tags]);
  const marks: Marks = {
    ...(code && { code }),
    ...(limit && { limit }),
    ...(!models.isUsed && keyWithoutModel(prepared) && { modelUnused: true }),
    ...(Object.keys(needed).length > 0 && { needed }),
    ...(workspace.asked && { asked: true }),
    ...(answers && {
      answers: Object.fromEntries(answers.map(({ name, answer }) => [name, digestOf(canonicalJson(answer))])),
    }),
    ...(tags.size > 0 && { tags: [...tags] }),
  };
  return { marks, seconds: workspace.seconds, answers, cost: models.cost(), gpus: workspace.gpus };
}
