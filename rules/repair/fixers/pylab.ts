// Names that `%pylab`, or `ipython notebook --pylab`, used to provide without an import.

import { dottedParts, type Syntax } from '../../python/index.js';
import { Draft, importFor, USUAL_ALIASES } from '../syntax/pending-edits.js';
import { type Failure, type Fix, undefinedName } from './fixer.js';

/** Where two have a name, pylab's was the earlier one's. */
const MODULES = [
  'matplotlib.pyplot',
  'numpy.random',
  'numpy.linalg',
  'numpy.fft',
  'numpy',
  'matplotlib.pylab',
];
const OTHERS: Readonly<Record<string, string>> = {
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

export async function* fromPylab({ code, said, probe }: Failure): AsyncIterable<Fix> {
  const name = undefinedName(said);
  // A name that the notebook makes itself is missing for another reason, such as an earlier error.
  if (name === undefined || code.defines(name) || code.imports.some(({ local }) => local === name)) return;
  const uses = code.uses().filter(({ node }) => dottedParts(node)?.[0] === name);
  const [first] = uses;
  const known = Object.hasOwn(OTHERS, name) ? OTHERS[name] : undefined;
  const called = (node: Syntax): boolean => node.role === 'function';
  if (!first || !(known || CONSTANTS.test(name) || uses.some(({ node }) => called(node)))) return;

  const homes = [...(known ? [known] : []), ...MODULES.map((module) => `${module}.${name}`)];
  const asModule = uses.some(({ node }) => node.type === 'attribute');
  for (const home of asModule && !known ? homes.toReversed().slice(1) : homes) {
    if (!(await probe.exists(home + first.node.text.slice(name.length)))) continue;
    const draft = new Draft(code);
    draft.need(USUAL_ALIASES[home] === name ? `import ${home} as ${name}` : importFor(home, name), first);
    yield {
      code: draft.finish(),
      reason: `${name} was never imported: pylab or a start-up file used to provide it`,
    };
    return;
  }
}
