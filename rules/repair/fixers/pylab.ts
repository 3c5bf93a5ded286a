// Fixer: imports the names that `%pylab`, or `ipython notebook --pylab`, used to provide.

import { dottedParts, type Syntax } from '../../python/index.js';
import { importFor, PendingEdits, USUAL_ALIASES } from '../syntax/pending-edits.js';
import { type Failure, type Fix, undefinedName } from './fixer.js';

/** If two of these define a name, pylab provided the one that comes first here. */
const MODULES = [
  'matplotlib.pyplot',
  'numpy.random',
  'numpy.linalg',
  'numpy.fft',
  'numpy',
  'matplotlib.pylab',
];
const KNOWN_NAMES: Readonly<Record<string, string>> = {
  ...Object.fromEntries(Object.entries(USUAL_ALIASES).map(([module, alias]) => [alias, module])),
  numpy: 'numpy',
  matplotlib: 'matplotlib',
  mpl: 'matplotlib',
  pylab: 'pylab',
  pyplot: 'matplotlib.pyplot',
  mlab: 'matplotlib.mlab',
  cm: 'matplotlib.cm',
  random: 'numpy.random',
  linalg: 'numpy.linalg',
  power: 'numpy.power',
  rcParams: 'matplotlib.rcParams',
  figsize: 'IPython.core.pylabtools.figsize',
  getfigs: 'IPython.core.pylabtools.getfigs',
  datetime: 'datetime',
  math: 'math',
  sys: 'sys',
};
const CONSTANTS =
  /^(pi|e|nan|inf|newaxis|[rcs]_|[mo]grid|u?int\d+|float\d+|complex\d+|double|ndarray|sin|cos|exp|log|sqrt|mean|std)$/;

export async function* fromPylab({ code, message, probe, entries }: Failure): AsyncIterable<Fix> {
  const name = undefinedName(message);
  // A name that the notebook makes itself is missing for another reason, such as an earlier error.
  if (name === undefined || code.defines(name) || code.imports.some(({ local }) => local === name)) return;
  const uses = code.uses().filter(({ node }) => dottedParts(node)?.[0] === name);
  const [first] = uses;
  const known = Object.hasOwn(KNOWN_NAMES, name) ? KNOWN_NAMES[name] : undefined;
  const called = (node: Syntax): boolean => node.role === 'function';
  if (!first || !(known || CONSTANTS.test(name) || uses.some(({ node }) => called(node)))) return;

  const fullNames = [...(known ? [known] : []), ...MODULES.map((module) => `${module}.${name}`)];
  const isRewritten = (used: string): boolean =>
    entries.some(({ rewrites }) => rewrites.some(({ find }) => find.names.includes(used)));
  const asModule = uses.some(({ node }) => node.type === 'attribute');
  for (const fullName of asModule && !known ? fullNames.toReversed().slice(1) : fullNames) {
    const used = fullName + first.node.text.slice(name.length);
    if (!isRewritten(used) && !(await probe.exists(used))) continue;
    const pending = new PendingEdits(code);
    pending.requireStatement(
      USUAL_ALIASES[fullName] === name ? `import ${fullName} as ${name}` : importFor(fullName, name),
      first,
    );
    yield {
      code: pending.finish(),
      reason: `${name} was never imported: pylab or a start-up file used to provide it`,
    };
    return;
  }
}
