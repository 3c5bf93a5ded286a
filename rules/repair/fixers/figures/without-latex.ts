// Fixer: has Matplotlib set its own text, where the code asks for LaTeX and this machine's cannot do it.

import { keyOf } from '../../../python/index.js';
import { insertingBefore } from '../../data/path-edits.js';
import { modulesOf, type Project } from '../../project.js';
import { type Code, replacing } from '../../syntax/code.js';
import { PendingEdits } from '../../syntax/pending-edits.js';
import type { Failure, Fix } from '../fixer.js';

const NO_LATEX =
  /latex was not able to process|Failed to process string with tex|(latex|dvipng) could not be found|No such file or directory: '(latex|dvipng|kpsewhich)'/;
const NAMES_FONT = /font\.(family|serif|sans-serif)|rc\(\s*['"]font['"]/;

export async function* withoutLatex({ code, message, project }: Failure): AsyncIterable<Fix> {
  if (code.path !== undefined || !NO_LATEX.test(message)) return;
  // The setting is often made by a module, long before a figure is drawn.
  let edited = switchedOff(code) ?? code;
  for (const module of modulesOf(project, code).flatMap((each) => switchedOff(each) ?? []))
    edited = edited.withModule(module);
  if (edited !== code)
    yield {
      code: withoutFontWarnings(edited, project),
      reason: "LaTeX cannot set the figures' text here, so Matplotlib does, in its own fonts",
      loses: "sets the figures' text without LaTeX, so its fonts, macros and packages are not used",
    };
}

function switchedOff(code: Code): Code | undefined {
  const settings = code.all('true').filter(({ node }) => /^(text\.)?usetex$/.test(keyOf(node.parent) ?? ''));
  return settings.length > 0 ? code.edited(settings.map((place) => replacing(place, 'False'))) : undefined;
}

/** LaTeX's fonts are rarely installed for Matplotlib, which would warn of that for every piece of text. */
function withoutFontWarnings(code: Code, project: Project): Code {
  const namesFont = [code, ...modulesOf(project, code)].some(({ cells }) =>
    cells.some((text) => NAMES_FONT.test(text)),
  );
  const first = code.imports.find(({ imported }) => !imported.startsWith('__future__'));
  if (!namesFont || !first) return code;
  const pending = new PendingEdits(code);
  const place = { cell: first.cell, node: first.node.ancestors.at(-2) ?? first.node };
  const logger = pending.nameInCode('logging.getLogger', place);
  pending.edits.push(insertingBefore(place, [`${logger}('matplotlib.font_manager').setLevel('ERROR')`]));
  return pending.finish();
}
