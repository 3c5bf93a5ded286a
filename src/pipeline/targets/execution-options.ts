// Where and how a target's steps run: environment, variables, model profile and limits.

import type { EnvironmentKind } from '../../api/pack.js';
import { loadPacks } from '../../api/pack-registry.js';
import { isList } from '../../api/value.js';
import { suggest } from '../../text/suggest.js';
import { parseDuration, parseSize } from '../../text/units.js';
import { textOf, type ValueTemplate } from '../expressions/template.js';
import { type Declaration, flag, listOf } from '../file/declaration.js';
import {
  type Environment,
  IMAGE_FILE,
  IMAGE_NEEDS_CONTAINER,
  type Recipe,
  type Runtime,
  type Target,
  USUAL_PLATFORM,
} from '../model.js';
import { constantText } from './references.js';
import { settingsChecker } from './settings.js';
import type { UnresolvedTarget } from './unresolved-target.js';

type ExecutionOptions = Pick<
  Target,
  | 'env'
  | 'passEnv'
  | 'secrets'
  | 'environment'
  | 'profile'
  | 'timeout'
  | 'runtime'
  | 'memory'
  | 'retries'
  | 'network'
  | 'trusted'
>;

const IMAGE_FIELDS = {
  image: {
    type: 'string',
    title: "an image's name, such as python:3.11 or docker://python:3.11, or a .sif file",
    pattern: '^(docker://)?(?!.*(\\.\\.|://))\\w[\\w.:/@-]*$|^(?!.*://).+\\.(sif|simg)$',
  },
  platform: {
    type: 'string',
    title: 'a platform, such as linux/arm64',
    pattern: '^\\w+/\\w+(/\\w+)?$',
    default: USUAL_PLATFORM,
  },
};

export async function compileExecutionOptions(
  unresolved: UnresolvedTarget,
  declaration: Declaration,
  targets: ReadonlyMap<string, Target>,
  recipe: Recipe,
): Promise<ExecutionOptions> {
  const { fields, path, templates } = unresolved;
  const quantity = (
    value: string | number | undefined,
    at: string[],
    parse: typeof parseSize,
    example: string,
  ): number | undefined => {
    const amount = value === undefined ? undefined : parse(value);
    if (value !== undefined && !amount)
      templates.document.report(
        templates.document.where([...path, ...at]),
        `"${value}" is not a valid ${at.at(-1)}`,
        `Write it as ${example}.`,
      );
    return amount;
  };
  const env = isList(fields.env)
    ? fields.env.map((name) => [name, null] as const)
    : Object.entries(fields.env ?? {});
  const environment = await compileEnvironment(unresolved, targets);
  return {
    env: env.map(([name, value]) => [
      name,
      value === null
        ? undefined
        : templates.parse(textOf(value), [...path, 'env', name], ['each', 'in', 'index']),
    ]),
    passEnv: listOf(fields.pass_env),
    secrets: listOf(fields.secrets),
    environment,
    runtime: compileRuntime(unresolved, declaration, environment, recipe),
    profile: compileProfile(unresolved, declaration, recipe),
    timeout: quantity(fields.timeout, ['timeout'], parseDuration, '90s, 10m or 2h'),
    memory: quantity(fields.resources?.memory, ['resources', 'memory'], parseSize, '512M or 4G'),
    retries: Number(fields.retries ?? 0),
    network: flag(fields.network),
    trusted: flag(fields.trusted),
  };
}

/**
 * The file's `runtime: docker` is for the targets that have an environment to make an image of, and its
 * `runtime: apptainer` for those that have an image.
 */
function compileRuntime(
  { fields, path, templates: { document }, environment: written }: UnresolvedTarget,
  declaration: Declaration,
  environment: Environment | undefined,
  recipe: Recipe,
): Runtime | undefined {
  const installs = recipe.kind === 'rule' && recipe.loaded.rule.installs;
  const where = document.where([...path, 'runtime']);
  if (fields.runtime === 'docker' && !written && !installs)
    document.report(
      where,
      '`runtime: docker` needs an environment',
      'Give it `environment: { image: NAME }`.',
    );
  const runtime = fields.runtime ?? (declaration.runtime === 'local' ? undefined : declaration.runtime);
  if (runtime === 'docker' && environment && 'active' in environment)
    document.report(
      where,
      'the active environment is not in any image',
      'Use `runtime: local`, or another environment.',
    );
  if (environment && 'image' in environment) {
    const isFile = IMAGE_FILE.test(environment.image);
    if (runtime === 'local') document.report(where, IMAGE_NEEDS_CONTAINER.message, IMAGE_NEEDS_CONTAINER.fix);
    if (runtime === 'docker' && isFile)
      document.report(where, `Docker cannot run ${environment.image}`, 'Use `runtime: apptainer`.');
    // The prefix is how Apptainer names a registry's image.
    return runtime ?? (isFile || environment.image.startsWith('docker://') ? 'apptainer' : undefined);
  }
  if (runtime === 'apptainer' && !(environment && 'target' in environment)) {
    if (fields.runtime && (environment || !written))
      document.report(
        where,
        '`runtime: apptainer` needs an image',
        'Give it `environment: { image: NAME }`.',
      );
    return undefined;
  }
  return runtime === 'docker' && !environment && !installs ? undefined : runtime;
}

async function compileEnvironment(
  { environment, templates }: UnresolvedTarget,
  targets: ReadonlyMap<string, Target>,
): Promise<Environment | undefined> {
  if (!environment) return undefined;
  const { document } = templates;
  const { value: written, path } = environment;
  const where = document.where(path);
  if (written === 'active') return { active: true, where };
  const target =
    typeof written === 'string' && written.startsWith(':') ? targets.get(written.slice(1)) : undefined;
  if (target) return { target, where };
  const value = typeof written === 'string' ? longForm(written) : written;

  const kinds = (await loadPacks()).flatMap((pack) => Object.entries(pack.environments ?? {}));
  if (typeof value !== 'string') {
    const checked = async (schemas: EnvironmentKind['fields']): Promise<typeof value> => {
      const fields = structuredClone(value);
      document.problems.push(...(await settingsChecker('the environment', schemas))(fields, document, path));
      return fields;
    };
    if ('image' in value) {
      const { image = '', platform = '' } = await checked(IMAGE_FIELDS);
      return { image: textOf(image), platform: textOf(platform), where };
    }
    const selected = kinds.find(([field]) => field in value);
    for (const [, load] of selected ? [selected] : kinds) {
      const kind = await load();
      if (Object.keys(value).some((field) => Object.hasOwn(kind.fields, field)))
        return { kind, declaration: await checked(kind.fields), where };
    }
  }
  const forms = kinds.map(([field]) => `{ ${field}: … }`).join(', ');
  document.report(
    where,
    'this is not a kind of environment that cmbuild has',
    `Write a file such as environment.yml, ${forms}, { image: … }, ":target", active or none.`,
  );
  return undefined;
}

/** The fields that a file's or an image's name is short for. Any other text stays as it is. */
function longForm(written: string): string | Record<string, string> {
  if (written.startsWith(':')) return written;
  if (IMAGE_FILE.test(written) || written.includes('://')) return { image: written };
  return written.includes('.') ? { file: written } : written;
}

/** Every profile that the target might use, by name, and under `names` the one for each role. */
function compileProfile(
  { fields, path, templates }: UnresolvedTarget,
  { llm }: Declaration,
  recipe: Recipe,
): ValueTemplate | undefined {
  const { document } = templates;
  const rule = recipe.kind === 'rule' ? recipe.loaded.rule : undefined;
  const usual = rule?.llm && 'default' in llm ? 'default' : 'none';
  const byRole = typeof fields.llm === 'object' ? fields.llm : undefined;
  const roles = ['default', ...(rule?.roles ?? [])];
  /** Undefined where it depends on the item. */
  const chosen: (string | undefined)[] = [];
  const names = Object.entries({
    default: typeof fields.llm === 'string' ? fields.llm : usual,
    ...byRole,
  }).map(([role, written]) => {
    const at = byRole ? [...path, 'llm', role] : [...path, 'llm'];
    if (!roles.includes(role))
      document.report(
        document.where(at, 'key'),
        `no model has the role "${role}" here`,
        suggest(role, roles),
      );
    const name = templates.parse(written, at, ['each']);
    const fixed = constantText(name);
    if (fixed !== undefined && fixed !== 'none' && !Object.hasOwn(llm, fixed))
      document.report(
        document.where(at),
        `there is no model profile "${fixed}"`,
        suggest(fixed, Object.keys(llm)),
      );
    chosen.push(fixed);
    return [role, { text: name }];
  });
  if (chosen.every((each) => each === 'none')) return undefined;
  const profiles = Object.entries(llm)
    .filter(([each]) => each !== 'none' && (chosen.includes(each) || chosen.includes(undefined)))
    .map(([each, profile]) => [each, templates.parseValue(profile, ['llm', each], ['each'])]);
  return {
    record: {
      names: { record: Object.fromEntries(names) },
      profiles: { record: Object.fromEntries(profiles) },
    },
  };
}
