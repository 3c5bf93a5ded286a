// Turns JSON Schema errors into messages with a line and a column.

import type { ErrorObject } from 'ajv';
import type { Value } from '../../api/value.js';
import { isRecord } from '../../api/value.js';
import type { Problem } from '../../errors.js';
import { suggest } from '../../text/suggest.js';
import { textOf } from '../expressions/template.js';
import { type Document, MOST_PROBLEMS, type Path } from './document.js';

const TYPES: Readonly<Record<string, string>> = {
  object: 'a map of names to values',
  array: 'a list',
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  null: 'empty',
};

/** Names from other build tools, which are too far from ours for spelling to find. */
const FOREIGN: Readonly<Record<string, string>> = {
  cmd: 'run',
  command: 'run',
  shell: 'run',
  script: 'run',
  deps: 'in',
  input: 'in',
  inputs: 'in',
  needs: 'in',
  output: 'out',
  outputs: 'out',
  foreach: 'each',
  matrix: 'each',
  params: 'with',
  stages: 'targets',
  jobs: 'targets',
};

/** The errors must come from a validator made with `verbose`. `base` is where the value stands. */
export function schemaProblems(
  errors: readonly ErrorObject[],
  document: Document,
  base: Path,
  noun: string,
): Problem[] {
  return errors.slice(0, MOST_PROBLEMS).flatMap((error): Problem[] => {
    const steps = error.instancePath.split('/').slice(1);
    const path = [...base, ...steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))];
    const subject =
      path.length === 0 ? 'the file' : `"${path.findLast((step) => !/^\d+$/.test(String(step)))}"`;
    const at = (message: string, fix?: string): Problem[] => [
      { message, fix, place: document.where(path)() },
    ];
    const title: unknown = error.parentSchema?.title;

    switch (error.keyword) {
      case 'propertyNames':
        return [];
      case 'additionalProperties': {
        const name = String(error.params.additionalProperty);
        const known = Object.keys(error.parentSchema?.properties ?? {});
        const meant = Object.hasOwn(FOREIGN, name) ? FOREIGN[name] : undefined;
        const fix = suggest(meant && known.includes(meant) ? meant : name, known);
        return [
          { message: `unknown ${noun} "${name}"`, fix, place: document.where([...path, name], 'key')() },
        ];
      }
      case 'required':
      case 'dependencies':
        return at(`${subject} needs "${error.params.missingProperty}"`, 'Add it.');
      case 'minProperties':
        return at(`${subject} is empty`, 'Add at least one.');
      case 'enum': {
        // What was validated came from a document.
        const given = textOf(error.data as Value);
        return at(`${subject} cannot be "${given}"`, suggest(given, error.params.allowedValues.map(textOf)));
      }
      case 'type': {
        const wanted = [error.params.type].flat().map((type: string) => TYPES[type] ?? type);
        const fix = isRecord(error.data)
          ? 'If this is text that holds ": " or starts with "{", put it in quotes.'
          : wanted[0] === TYPES.object
            ? 'Write it as { name: value }.'
            : 'If it is meant as text, put it in quotes.';
        return at(
          `${subject} must be ${path.length > 0 && typeof title === 'string' ? title : wanted.join(' or ')}`,
          fix,
        );
      }
      default:
        if (error.propertyName !== undefined) {
          const place = document.where([...path, error.propertyName], 'key')();
          return [{ message: `"${error.propertyName}" cannot be a name here`, fix: `Use ${title}.`, place }];
        }
        return at(`${subject} ${typeof title === 'string' ? `must be ${title}` : error.message}`);
    }
  });
}
