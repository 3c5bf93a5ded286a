// Finds the places in a notebook's code where mutations.js can change a value, and the controls that change none.

import { maskMagics } from '../dist/rules/notebook/reading/magics.js';
import { argumentsOf, calledName, parsePython } from '../dist/rules/python/source/syntax-tree.js';

const PLOTS =
  /^(plot|scatter|scatter3D|plot3D|bar|barh|hist|imshow|matshow|errorbar|fill_between|step|semilog[xy]|loglog|contourf?|contour3D|plot_surface|plot_wireframe|pcolormesh|pie|heatmap)$/;
/** These results are about a plot's layout or the machine. */
const NO_RESULT = /\b(plt|ax\w*|fig\w*|pyplot|pylab|sns)\b|version|\bempty/;

/** A last cell for every notebook, since few write a file. It also has to run on Python 2. */
export const WRITING_CELL = `import json, numpy, pandas
kept = [each for name, each in sorted(globals().items()) if name[0] != '_' and name != 'each']
frames = [each for each in kept if isinstance(each, pandas.DataFrame) and 0 < each.size < 10**6]
arrays = [each for each in kept if type(each) is numpy.ndarray and each.dtype.kind in 'iuf' and 0 < each.size < 10**6 and each.ndim in (1, 2)]
if frames:
    frames[0].to_csv('kept-frame.csv')
if arrays:
    numpy.save('kept-array.npy', arrays[0])
    numpy.savetxt('kept-array.txt', arrays[-1])
    with open('kept-array.json', 'w') as file:
        json.dump(arrays[0].ravel()[:500].tolist(), file)`;

/** Code for the top of a notebook. The first changes nothing, and the others change only how things look. */
export const CONTROLS = {
  unchanged: '',
  printing: `import numpy, pandas
numpy.set_printoptions(linewidth=50, sign=' ', threshold=40, edgeitems=2, legacy='1.21')
pandas.set_option('display.max_rows', 7, 'display.min_rows', 4, 'display.width', 60, 'display.colheader_justify', 'left')`,
  style: `import matplotlib
matplotlib.rcParams.update({'axes.prop_cycle': matplotlib.cycler(color=list('rgbcmyk')), 'image.cmap': 'gray', 'figure.figsize': (9, 3),
    'font.size': 14, 'lines.linewidth': 4, 'axes.grid': True, 'axes.xmargin': 0.2, 'savefig.dpi': 50})`,
};

/** Each has its `cell`, `start`, `end` and `use`: shown, plot or file. Await `pythonParser` first. */
export function findSites(sources) {
  const sites = sources.flatMap((source, cell) => {
    const masked = maskMagics(source);
    if (masked.length !== source.length || /^\s*%%/.test(source)) return [];
    const module = parsePython(masked);
    if (module.all('ERROR').length > 0) return [];
    const last = module.parts.at(-1);
    const shown =
      last?.type === 'expression_statement' &&
      !/;\s*$/.test(source) &&
      !/assignment/.test(last.parts[0].type);
    return [
      ...(shown && !NO_RESULT.test(last.text) ? [{ node: last, use: 'shown' }] : []),
      ...module.all('call').flatMap(sitesInCall),
    ]
      .filter(({ node }) => node && source.slice(node.start, node.end) === node.text)
      .map(({ node, ...site }) => ({ cell, start: node.start, end: node.end, ...site }));
  });
  return sites.map((site, id) => ({ id, ...site }));
}

function sitesInCall(call) {
  const name = calledName(call);
  const all = argumentsOf(call);
  const given = all.filter(({ type }) => !/^(keyword_argument|list_splat|dictionary_splat)$/.test(type));
  const receiver = call.child('function').child('object');
  if (name === 'print')
    return /version|file *=/.test(call.text) ? [] : given.map((node) => ({ node, use: 'shown' }));
  if (name === 'to_csv') return /columns *=/.test(call.text) ? [] : [{ node: receiver, use: 'file' }];
  if (/^(save|savetxt)$/.test(name)) return [{ node: given[1], use: 'file' }];
  if (name === 'dump') return [{ node: given[0], use: 'file' }];
  if (!PLOTS.test(name)) return [];
  const isCounted = name === 'hist' || /kind *= *.(hist|box|kde)/.test(call.text);
  if (given.length === 0)
    return /\b([xy]|column|by|bins|range) *=/.test(call.text)
      ? []
      : [{ node: receiver, use: 'plot', isCounted }];
  if (isCounted)
    return /bins *= *\D|range/.test(call.text) || given.length > 1
      ? []
      : [{ node: given[0], use: 'plot', isCounted }];
  return [
    { node: given.slice(0, 3).findLast(({ type }) => !/^(string|integer|float)$/.test(type)), use: 'plot' },
  ];
}

/** The sources with each site's value passed through a function of planted.py. */
export function wrapped(sources, sites, name) {
  return sources.map((source, cell) => {
    const own = sites.filter((site) => site.cell === cell);
    const edits = [
      ...own.map(({ id, start, end }) => [start, 1, -end, `__import__('planted').${name}(${id}, (`]),
      ...own.map(({ start, end, isCounted }) => [end, 0, -start, `), ${isCounted ? 'True' : 'False'})`]),
    ].sort((a, b) => b[0] - a[0] || b[1] - a[1] || b[2] - a[2]);
    return edits.reduce((text, [at, , , added]) => text.slice(0, at) + added + text.slice(at), source);
  });
}
