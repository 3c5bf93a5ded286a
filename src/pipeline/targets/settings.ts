// Checking settings against the schemas that a rule or a kind of environment gives for them.

import type { Ajv, ValidateFunction } from 'ajv';
import type { Schema } from '../../api/rule.js';
import type { Value } from '../../api/value.js';
import { messageOf, type Problem, usageError } from '../../errors.js';
import type { Document, Path } from '../file/document.js';
import { schemaProblems } from '../file/schema-errors.js';

export type Checker = (settings: Record<string, Value>, document: Document, path: Path) => Problem[];

let ajv: Ajv | undefined;

/** The checker fills in defaults, and turns text such as `0.10` into the type that is asked for. */
export async function settingsChecker(
  owner: string,
  properties: Readonly<Record<string, Schema>> | undefined,
  required: readonly string[] = [],
): Promise<Checker> {
  if (!properties) return () => [];
  ajv ??= new (await import('ajv')).Ajv({
    allErrors: true,
    verbose: true,
    useDefaults: true,
    coerceTypes: true,
    strict: false,
    validateSchema: false,
    meta: false,
  });
  let validate: ValidateFunction;
  try {
    validate = ajv.compile({ type: 'object', properties, required, additionalProperties: false });
  } catch (error) {
    // ajv's own message for these errors does not describe the schema.
    const tripped = error instanceof TypeError || error instanceof RangeError;
    const why = tripped ? 'a keyword has a value of the wrong kind, or refers to itself' : messageOf(error);
    throw usageError(`the settings of ${owner} are not a valid JSON Schema: ${why}`);
  }
  return (settings, document, path) =>
    validate(settings) ? [] : schemaProblems(validate.errors ?? [], document, path, 'setting');
}
