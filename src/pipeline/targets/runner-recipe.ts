// The recipe of a target that names a file for a pack's runner.

import { loadPacks } from '../../api/pack-registry.js';
import { compileShell } from '../expressions/shell-command.js';
import type { Declaration } from '../file/declaration.js';
import type { Output, Recipe } from '../model.js';
import { parseOutputs } from './references.js';
import type { UnresolvedTarget } from './unresolved-target.js';

export async function runnerFields(): Promise<string[]> {
  return (await loadPacks()).flatMap((pack) => Object.keys(pack.runners ?? {}));
}

export async function compileRunner(
  { fields, path, templates }: UnresolvedTarget,
  field: string,
  declaration: Declaration,
): Promise<{ recipe: Recipe; out: Output[] } | undefined> {
  const runner = await (await loadPacks()).find((pack) => pack.runners?.[field])?.runners?.[field]?.();
  if (!runner) return undefined;
  const typed = declaration.typed();
  const at = [...path, 'params'];
  const scopes = ['each', 'in', 'index'] as const;
  const params = {
    plain: templates.parseValue(fields.params ?? {}, at, scopes),
    typed: typed.templates.parseValue(typed.at(at), at, scopes),
  };
  const typedItems = (target: string, dimension: string) => {
    const each = ['targets', target, 'each', dimension];
    return typed.templates.fill(typed.at(each), each);
  };
  return {
    recipe: {
      kind: 'shell',
      script: compileShell([runner.script], templates.document),
      runner: { field, runner, params, typedItems },
    },
    out: parseOutputs([runner.executed, ...runner.renderings], [...path, field], templates),
  };
}
