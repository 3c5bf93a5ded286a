// `cmbuild doctor --llm`: which profiles to try, and what trying them cost.

import { existsSync, readFileSync } from 'node:fs';
import { Credentials } from '../engine/credentials/allowed-hosts.js';
import type { BuildOptions } from '../engine/options-and-events.js';
import { Fault, messageOf, usageError } from '../errors.js';
import { Spending, type Usage } from '../llm/budget.js';
import { connect } from '../llm/connection.js';
import { fieldsIn } from '../llm/formats/reply.js';
import { describeModels, listModels } from '../llm/model-list.js';
import { type Profile, readProfile } from '../llm/profile.js';
import { RequestFailure } from '../llm/request-failure.js';
import { trialCalls } from '../llm/trial-calls.js';
import { Templates } from '../pipeline/expressions/template.js';
import { type Declaration, readDeclaration } from '../pipeline/file/declaration.js';
import { locateProject, pipelineName } from '../store/project.js';
import type { Finding } from './doctor.js';

export interface ModelFinding extends Finding {
  readonly profile: string;
}

export interface ModelListener {
  found(finding: ModelFinding): void;
  /** Gets each notice once. */
  notify(message: string): void;
}

const NO_PIPELINE = 'targets: { none: { run: "true" } }';

/**
 * Each name is a profile, or else a model on the default profile's server. With none, it tries the default
 * profile, or every profile if there is no default.
 */
export async function checkModels(
  names: readonly string[],
  options: BuildOptions,
  listener: ModelListener,
): Promise<Usage | undefined> {
  const project = locateProject(options);
  const hasFile = existsSync(project.pipeline);
  if (!hasFile && options.file !== undefined) throw usageError(`there is no ${options.file}`, 'Check -f.');
  const bytes = hasFile ? readFileSync(project.pipeline) : Buffer.from(NO_PIPELINE);
  const declaration = readDeclaration(pipelineName(project), bytes, options.set ?? []);
  const own = Object.keys(declaration.llm);
  const wanted = names.length > 0 ? names : own.length === 0 || own.includes('default') ? ['default'] : own;
  const profiles = wanted.map((name) => profileFor(name, declaration));

  const credentials = new Credentials(project, options.set);
  const spending = new Spending(declaration.budget, () => undefined);
  const told = new Set<string>();
  const notify = (message: string): void => {
    if (!told.has(message)) listener.notify(message);
    told.add(message);
  };
  for (const given of profiles) {
    try {
      const profile = given.model === '' ? { ...given, model: await onlyModel(given, credentials) } : given;
      notify(`Trying ${profile.model}, with a few small calls.`);
      for await (const result of trialCalls(profile, {
        credentials,
        meter: spending.meterFor(profile),
        notify,
      }))
        listener.found({ profile: given.name, ...result });
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      listener.found({ profile: given.name, name: 'model', ok: false, detail: error.message });
    }
  }
  return spending.usage;
}

function profileFor(wanted: string, { llm, document, vars }: Declaration): Profile {
  const name = Object.hasOwn(llm, wanted) ? wanted : 'default';
  const written = { ...llm[name], ...(name !== wanted && { model: wanted }) };
  const fields = fieldsIn(new Templates(document, vars).fill(written, ['llm', name]));
  document.finish();
  try {
    return readProfile(name, fields, () => ({ url: process.env.OPENAI_BASE_URL, isOnlyLocked: false }));
  } catch (error) {
    throw usageError(`in the model profile "${name}", ${messageOf(error)}`, 'See docs/models.md.');
  }
}

/** Throws a `Fault` that lists the server's models, unless it has just one. */
async function onlyModel(profile: Profile, credentials: Credentials): Promise<string> {
  const connection = connect(profile, credentials);
  const names = await listModels(connection).catch((error) => {
    const { message } = new RequestFailure(error).explain({ ...profile, model: 'its models' }, connection);
    throw new Fault(`none is named, and the server did not list its own: ${message}`);
  });
  const [first, second] = names;
  if (first !== undefined && second === undefined) return first;
  throw new Fault(
    `none is named. ${connection.address} has: ${describeModels(names) || 'none'}\nTry one with \`cmbuild doctor --llm MODEL\``,
  );
}
