// scripts/build.js compiles pipeline.schema.json to validate.cjs, which spares each run the loading of ajv.

import type { ValidateFunction } from 'ajv';

declare const validate: ValidateFunction;
export = validate;
