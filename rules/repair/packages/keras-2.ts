// Fixer: moves to Keras 2, which is kept up as the package tf-keras and runs on today's TensorFlow. Keras 3 differs
// in more ways than the catalogue can list, so this is tried for any exception of Keras that no edit removes.

import type { Failure, Fix } from '../fixers/fixer.js';
import { relocate } from '../fixers/moved-names.js';
import { inserting, isWithin } from '../syntax/code.js';
import { isAtLeast } from './installed-packages.js';
import { withPackage } from './missing-packages.js';
import { removedFeatures } from './removed-features.js';

const KERAS_3_DAY = '2023-11-28';
const SWITCH = "os.environ['TF_USE_LEGACY_KERAS'] = '1'";
const REASON = 'the code needs Keras 2, which is now the package tf-keras';

export async function* keras2(failure: Failure): AsyncIterable<Fix> {
  const { code, probe, project } = failure;
  const { packages: moves, installed, date = '' } = project;
  if (!moves || moves.isOld || code.path !== undefined || date >= KERAS_3_DAY) return;
  if (!installed.has('keras') || !isAtLeast(installed, 'keras', '3') || installed.has('tf-keras')) return;
  const { libraries } = await probe.libraryFailure();
  const names = [...libraries, ...(await removedFeatures(failure)).map(({ name }) => name)];
  if (!names.some((name) => isWithin(name, 'keras') || isWithin(name, 'tensorflow.keras'))) return;

  const move = { from: 'keras', to: 'tf_keras', reason: REASON };
  const moved = (await relocate(code, 'keras', [], async () => move))?.code ?? code;
  const first = moved.imports.find(({ imported }) => /^(tf_keras|tensorflow)\b/.test(imported));
  const statement = first && moved.tree(first.cell).parts.find((part) => part.holds(first.node));
  if (!statement) return;
  // TensorFlow reads it when it is imported, and then gives Keras 2 as `tf.keras`.
  const edited = moved.edited([inserting(first.cell, statement.start, `import os\n${SWITCH}\n`)]);
  const added = await withPackage(edited, { name: 'tf-keras', reason: REASON }, moves);
  if (typeof added === 'object') yield { code: added.code, reason: REASON, skipsGuards: true };
}
