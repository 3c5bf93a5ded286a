// One stage of dvc.yaml as a target. Its outputs are copied into the project, so a later stage that names such a
// path depends on it, as under DVC.

import { posix } from 'node:path';
import { isRecord, type TargetDeclaration, type Value } from '../../src/index.js';
import { type Fields, fieldsIn, listIn, type Project } from './project.js';
import { StageTemplates } from './templates.js';

const FOR_LATER: Readonly<Record<string, string>> = {
  frozen: '`frozen`: it runs when its inputs change, unless you pass --accept',
  always_changed: '`always_changed`: pass --force to run it again',
};

export function targetFor(name: string, whole: Fields, project: Project): TargetDeclaration {
  const stage = fieldsIn(whole.do ?? whole);
  const templates = new StageTemplates(name, whole, project);
  const note = (text: string): void => void project.notes.add(`${name}: ${text}`);
  const folder = posix.normalize(templates.text(String(stage.wdir ?? '.'))).replace(/\/$/, '');
  const inProject = (written: string, what: string): string[] => {
    const path = posix.join(folder, templates.text(written)).replace(/\/$/, '');
    if (!/^\w+:\/\/|^\//.test(written) && !/^\.\.(\/|$)/.test(path)) return [path];
    note(`the ${what} ${written}, which is outside the project`);
    return [];
  };

  for (const [field, text] of Object.entries(FOR_LATER)) if (stage[field]) note(text);
  const out = [stage.outs, stage.metrics, stage.plots].flatMap(entriesIn).flatMap(([path, options]) => {
    if (fieldsIn(options).persist)
      note(`\`persist\` on ${path}: each run starts without it. See \`checkpoint\``);
    return inProject(path, 'output');
  });
  const copied = out.filter((path) => !/^(outputs|cache)(\/|$)/.test(path));
  for (const path of out.filter((each) => !copied.includes(each)))
    note(
      `the place of ${path}, since cmbuild keeps its own files in that folder. A later target reads it as { from: ":${name}/${path}", at: ${path} }`,
    );
  const params = paramsOf(stage).flatMap(([file, keys]) => {
    const chosen = /\.(ya?ml|json|toml)$/.test(file)
      ? [...new Set(keys.map((key) => widened(file, key, stage, project)))]
      : [];
    return inProject(file, 'parameter file').map((path) =>
      chosen.length > 0 ? `${path}#${templates.text(chosen.join(','))}` : path,
    );
  });
  const commands = listIn(stage.cmd).map((command) => templates.command(String(command)).trim());
  const listed = entriesIn(stage.deps).flatMap(([path]) => inProject(path, 'dependency'));
  // DVC lets a command read a script that is not among its dependencies.
  const covered = [...listed, ...out, ...params.map((each) => each.replace(/#.*/, ''))];
  const named = commands
    .flatMap((command) => command.split(/[\s'"<>|;&()=]+/))
    .map((word) => posix.join(folder, word))
    .filter(
      (path) => project.files.includes(path) && !covered.some((each) => `${path}/`.startsWith(`${each}/`)),
    );
  const deps = [...new Set([...listed, ...named])];
  const start = folder === '.' ? [] : [`mkdir -p "${folder}" && cd "${folder}"`];

  return {
    ...(typeof stage.desc === 'string' && { description: stage.desc }),
    ...(Object.keys(templates.each).length > 0 && { each: templates.each }),
    ...(deps.length + params.length > 0 && {
      in: { ...(deps.length > 0 && { deps }), ...(params.length > 0 && { params }) },
    }),
    ...(out.length > 0 && { out }),
    // DVC starts a shell for each command.
    run: [
      ...start,
      ...commands.map((command) =>
        commands.length > 1 && /\b(cd|export)\s/.test(command) ? `(${command})` : command,
      ),
    ].join('\n'),
    ...(copied.length > 0 && { copy_to: Object.fromEntries(copied.map((path) => [path, path])) }),
  };
}

/** An entry is a name, or a map from a name to its options. */
function entriesIn(list: Value | undefined): [string, Value][] {
  return listIn(list).flatMap((entry): [string, Value][] =>
    isRecord(entry) ? Object.entries(entry) : [[String(entry), null]],
  );
}

/** No keys stands for the whole file. */
function paramsOf({ params }: Fields): [file: string, keys: string[]][] {
  const keys = listIn(params)
    .filter((entry) => !isRecord(entry))
    .map(String);
  const files = entriesIn(listIn(params).filter(isRecord)).map(([file, own]): [string, string[]] => [
    file,
    listIn(own).map(String),
  ]);
  return keys.length > 0 ? [['params.yaml', keys], ...files] : files;
}

/**
 * Under DVC a script can read keys that its stage does not list, and here it sees no others. So it gets the whole
 * section, unless another stage lists other keys of that section.
 */
function widened(file: string, key: string, stage: Fields, { stages }: Project): string {
  const [section = ''] = key.split('.');
  const keysIn = (each: Fields): string[] =>
    paramsOf(each).flatMap(([name, keys]) =>
      name === file ? keys.filter((one) => one.startsWith(`${section}.`)) : [],
    );
  const own = keysIn(stage);
  const isShared = stages.some(([, other]) =>
    keysIn(fieldsIn(fieldsIn(other).do ?? other)).some((each) => !own.includes(each)),
  );
  return isShared || key.includes('${') ? key : section;
}
