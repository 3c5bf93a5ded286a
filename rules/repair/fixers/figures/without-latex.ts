// Fixer: has Matplotlib set its own text, where the code asks for LaTeX and this machine's cannot do it.

import { stringValue } from '../../../python/index.js';
import { modulesOf } from '../../project.js';
import { type Code, replacing } from '../../syntax/code.js';
import type { Failure, Fix } from '../fixer.js';

const NO_LATEX =
  /latex was not able to process|Failed to process string with tex|(latex|dvipng) could not be found|No such file or directory: '(latex|dvipng|kpsewhich)'/;

export async function* withoutLatex({ code, message, project }: Failure): AsyncIterable<Fix> {
  if (code.path !== undefined || !NO_LATEX.test(message)) return;
  // The setting is often made by a module, long before a figure is drawn.
  let edited = switchedOff(code) ?? code;
  for (const module of modulesOf(project, code).flatMap((each) => switchedOff(each) ?? []))
    edited = edited.withModule(module);
  if (edited !== code)
    yield {
      code: edited,
      reason: "LaTeX cannot set the figures' text here, so Matplotlib does, in its own fonts",
    };
}

function switchedOff(code: Code): Code | undefined {
  const settings = code.all('true').filter(({ node }) => {
    const above = node.parent;
    const key = above?.child('name') ?? above?.child('key') ?? above?.child('left')?.child('subscript');
    return key !== undefined && /^(text\.)?usetex$/.test(stringValue(key) ?? key.text);
  });
  return settings.length > 0 ? code.edited(settings.map((place) => replacing(place, 'False'))) : undefined;
}
