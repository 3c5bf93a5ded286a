// What `cmbuild init` writes for a project that has a dvc.yaml, and what it says was not carried over.

import { Document, isScalar, isSeq, parse, visit } from 'yaml';
import { isRecord, plural, type Starter, type Value } from '../../src/index.js';
import { type Fields, fieldsIn, listIn, type Project } from './project.js';
import { targetFor } from './stages.js';

const HEADING = ` Converted from dvc.yaml. Each result is also copied to where DVC would put it.
 Steps use the programs on your PATH. To pin them, add a line such as: environment: requirements.txt`;

export const starter: Starter = (files, read) => {
  if (!files.includes('dvc.yaml')) return undefined;
  const load = (path: string): Fields => {
    try {
      return fieldsIn(parse(read(path).replace(/\r\n?/g, '\n'), { logLevel: 'error', merge: true }));
    } catch (error) {
      throw new Error(`cannot convert ${path}: ${String(error).replace(/^\w+: |:?\n.*/gs, '')}`, {
        cause: error,
      });
    }
  };
  const root = load('dvc.yaml');
  const stages = Object.entries(fieldsIn(root.stages));
  if (stages.length === 0) return undefined;

  const notes = new Set<string>();
  const { own, from } = variablesOf(
    [root, ...stages.map(([, stage]) => fieldsIn(fieldsIn(stage).do ?? stage))],
    files,
    notes,
  );
  const project: Project = { files, stages, notes, values: [...from.map(load), own], usesValues: false };
  const targets = stages.map(([name, stage]) => [
    name.replace(/[^\w-]/g, '_'),
    targetFor(name, fieldsIn(stage), project),
  ]);
  for (const field of ['metrics', 'plots', 'artifacts', 'datasets'].filter((each) => root[each]))
    notes.add(`\`${field}\` at the top${field === 'metrics' ? ': see `cmbuild metrics TARGET`' : ''}`);
  for (const path of files.filter((each) => each.endsWith('/dvc.yaml'))) notes.add(`the stages in ${path}`);
  for (const path of files.filter((each) => each.endsWith('.dvc')).map((each) => each.slice(0, -4)))
    if (!files.some((each) => `${each}/`.startsWith(`${path}/`)))
      notes.add(`the data at ${path}, which is not here: get it with \`dvc pull\``);

  const document = new Document(
    {
      ...(project.usesValues && from.length > 0 && { vars_from: from }),
      ...(project.usesValues && Object.keys(own).length > 0 && { vars: own }),
      targets: Object.fromEntries(targets),
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, (_key, node) => {
    if (isSeq(node)) node.flow = node.items.length <= 4 && node.items.every(isScalar);
  });
  const lacking = [...notes].map((note) => `\n  - ${note}`).join('');
  document.commentBefore = HEADING + (lacking && `\n\n Not carried over:${lacking}`);
  return {
    pipeline: document.toString({ lineWidth: 0, flowCollectionPadding: false }),
    summary: `${plural(stages.length, 'target')}, from dvc.yaml.${lacking && `\nNot carried over:${lacking}`}
Run \`cmbuild\` to build them. To keep what DVC has made already, run \`cmbuild adopt TARGET --from .\` for each, in order`,
  };
};

/** DVC reads params.yaml unasked, and then what `vars` lists. */
function variablesOf(
  holders: readonly Fields[],
  files: readonly string[],
  notes: Set<string>,
): { own: Fields; from: string[] } {
  const own: Record<string, Value> = {};
  const from = new Set<string>(files.filter((path) => path === 'params.yaml'));
  for (const entry of holders.flatMap(({ vars }) => listIn(vars))) {
    const path = typeof entry === 'string' ? entry.replace(/:.*/, '') : '';
    for (const [name, value] of isRecord(entry) ? Object.entries(entry) : []) {
      if (name in own && JSON.stringify(own[name]) !== JSON.stringify(value))
        notes.add(`the second value of the variable ${name}`);
      own[name] ??= value;
    }
    if (/\.(ya?ml|json)$/.test(path) && files.includes(path)) from.add(path);
    else if (path !== '') notes.add(`the variables in ${path}: copy them under \`vars\``);
  }
  return { own, from: [...from] };
}
