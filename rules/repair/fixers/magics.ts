// Fixer: updates IPython magics that have been changed or removed, and those that need a screen.

import type { Edit } from '../syntax/code.js';
import type { Failure, Fix } from './fixer.js';

interface MagicChange {
  readonly error: RegExp;
  readonly find: RegExp;
  readonly replace: string;
  readonly reason: string;
}

const NOT_FOUND = /^UsageError: (Line|Cell) magic function .* not found/;
const EXTENSION = /^(ModuleNotFound|Import)Error/;

const CHANGES: readonly MagicChange[] = [
  {
    error: /^UsageError: (Line|Cell) magic function `%%?` not found/,
    find: /^([ \t]*%%?)[ \t]+(?=[A-Za-z])/gm,
    replace: '$1',
    reason: "IPython 7.0: no space may come before a magic's name",
  },
  {
    error: /^UsageError: Line magic function `%%\w+` not found/,
    find: /^((?:[ \t]*(?:#.*)?\n)+)(%%.*\n)/g,
    replace: '$2$1',
    reason: 'a cell magic has to be on the first line',
  },
  {
    error: /^UsageError: unrecognized arguments|is not a (recognised|valid)|^KeyError: 'inline/,
    find: /^([ \t]*)(%(?:matplotlib|pylab)[ \t]+\w+)[ \t]*;?[ \t]*(#.*)$/gm,
    replace: '$1$3\n$1$2',
    reason: 'a magic takes a comment on its line for arguments',
  },
  {
    error: /backend|binding|display|event loop|GUI|ipympl|tkinter|Qt|wx|gtk|macosx|KeyError: 'inline/i,
    find: /^([ \t]*%(?:matplotlib|pylab))(?:[ \t]+(?!inline[ \t]*$)[\w;]+)?[ \t]*$/gm,
    replace: '$1 inline',
    reason: 'this way of showing figures needs a screen or a widget, so they are shown inline',
  },
  {
    error: /binding|display|event loop|GUI|tkinter|Qt|wx|gtk/i,
    find: /^([ \t]*)(%gui\b.*)/gm,
    replace: '$1pass  # $2',
    reason: "a window's event loop needs a screen",
  },
  {
    error: NOT_FOUND,
    find: /^([ \t]*)(%(?:install_ext|install_profiles|install_default_config|profile|tensorflow_version|guiref)\b.*)/gm,
    replace: '$1pass  # $2',
    reason: 'this magic only set up IPython or Colab, and is gone',
  },
  {
    error: EXTENSION,
    find: /^([ \t]*%(?:re)?load_ext[ \t]+)cythonmagic\b/gm,
    replace: '$1Cython',
    reason: 'IPython 3.0: the Cython magics moved to Cython',
  },
  {
    error: EXTENSION,
    find: /^([ \t]*%(?:re)?load_ext[ \t]+)rmagic\b/gm,
    replace: '$1rpy2.ipython',
    reason: 'IPython 3.0: the R magics moved to rpy2',
  },
  {
    error: EXTENSION,
    find: /^([ \t]*)%(?:re)?load_ext[ \t]+(?:sympyprinting|sympy\.interactive\.ipythonprinting)\b.*/gm,
    replace: '$1import sympy\n$1sympy.init_printing()',
    reason: "IPython 1.0: SymPy's printing is set up by init_printing",
  },
];

export async function* magics({ code, cell, message }: Failure): AsyncIterable<Fix> {
  const text = code.cells[cell] ?? '';
  if (code.path !== undefined) return;
  // A line that starts with % may also be in a string, or go on with an expression.
  const strings = code.tree(cell).all('string', 'binary_operator');
  for (const { find, replace, reason } of CHANGES.filter(({ error }) => error.test(message))) {
    const edits = [...text.matchAll(find)]
      .filter(({ index }) => !strings.some(({ start, end }) => start < index && index < end))
      .map(({ 0: found, index }): Edit => {
        const rest = text.slice(index);
        const edited = rest.replace(new RegExp(find.source, 'm'), replace);
        return {
          cell,
          start: index,
          end: index + found.length,
          text: edited.slice(0, edited.length - rest.length + found.length),
        };
      });
    if (edits.length > 0) yield { code: code.edited(edits), reason };
  }
}
