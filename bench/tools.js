// One graph, written for each build tool: N sources, a chain of seven `cp` steps for each, and a
// gather. No two steps have the same input and command, so no tool can share their work.

import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const CLI = join(import.meta.dirname, '../dist/src/cli/start.cjs');
export const STAGES = [1, 2, 3, 4, 5, 6, 7];

const lines = (list) => `${list.flat(2).join('\n')}\n`;
const count = (text, pattern) => text.match(pattern)?.length ?? 0;
const from = (stage, item) => (stage === 1 ? `src/${item}.txt` : `s${stage - 1}/${item}.txt`);
const last = (items) => items.map((item) => `s7/${item}.txt`).join(' ');
const GATHER = 'find s7 -name "*.txt" | sort | xargs cat > all.txt';

/**
 * For each tool: `files` describes the graph, `argv` builds `all`, `chains` (all but the gather) or
 * one item, `ran` counts the steps in what it printed, and `state` is what a build leaves behind.
 */
export const TOOLS = {
  cmbuild: {
    files: () => ({
      'pipeline.yaml': lines([
        'targets:',
        STAGES.map((stage) => [
          `  s${stage}:`,
          stage === 1 ? '    each: { item: "src/*.txt" }' : [],
          `    in: { text: "${stage === 1 ? '${{ each.item }}' : `:s${stage - 1}/s${stage - 1}.txt`}" }`,
          `    out: [s${stage}.txt]`,
          `    run: cp \${{ in.text }} s${stage}.txt`,
        ]).map((target) => target.flat()),
        '  all:',
        '    gather: { texts: ":s7/s7.txt" }',
        '    out: [all.txt]',
        `    run: ${GATHER.replace('s7', 'in')}`,
      ]),
    }),
    argv: (goal) => [process.execPath, CLI, '-j2', { all: 'all', chains: 's7' }[goal] ?? `s7:${goal}`],
    ran: (text) => Number(/^(\d+) ran\b/m.exec(text)?.[1] ?? 0),
    state: ['cache', 'outputs'],
  },

  ninja: {
    files: (items) => ({
      'build.ninja': lines([
        'rule cp\n  command = cp $in $out',
        `rule gather\n  command = ${GATHER}`,
        items.map((item) => STAGES.map((stage) => `build s${stage}/${item}.txt: cp ${from(stage, item)}`)),
        `build chains: phony ${last(items)}`,
        'build all.txt: gather chains',
      ]),
    }),
    argv: (goal) => ['ninja', '-j2', { all: 'all.txt', chains: 'chains' }[goal] ?? `s7/${goal}.txt`],
    ran: (text) => count(text, /^\[\d+\/\d+\]/gm),
    state: ['.ninja_log', '.ninja_deps', 'all.txt', ...STAGES.map((stage) => `s${stage}`)],
  },

  make: {
    files: (items) => ({
      Makefile: lines([
        `$(shell mkdir -p ${STAGES.map((stage) => `s${stage}`).join(' ')})`,
        `all.txt: ${last(items)}\n\t${GATHER}`,
        `.PHONY: chains\nchains: ${last(items)}`,
        items.map((item) => STAGES.map((stage) => `s${stage}/${item}.txt: ${from(stage, item)}\n\tcp $< $@`)),
      ]),
    }),
    argv: (goal) => ['make', '-r', '-j2', { all: 'all.txt', chains: 'chains' }[goal] ?? `s7/${goal}.txt`],
    ran: (text) => count(text, /^(cp|find) /gm),
    state: ['all.txt', ...STAGES.map((stage) => `s${stage}`)],
  },

  // It has no -j. Its run cache is off, so that "from nothing" means that.
  dvc: {
    files: (items) => ({
      'dvc.yaml': lines([
        `vars: [{ items: [${items.join(', ')}] }]`,
        'stages:',
        STAGES.map((stage) => [
          `  s${stage}:`,
          '    foreach: ${items}',
          '    do:',
          `      cmd: mkdir -p s${stage} && cp ${from(stage, '${item}')} s${stage}/\${item}.txt`,
          `      deps: ["${from(stage, '${item}')}"]`,
          `      outs: ["s${stage}/\${item}.txt"]`,
        ]),
        `  all: { cmd: '${GATHER}', deps: [${last(items).replaceAll(' ', ', ')}], outs: [all.txt] }`,
      ]),
      '.dvc/config': '[core]\n    no_scm = true\n    analytics = false\n    check_update = false\n',
    }),
    argv: (goal) => ['dvc', 'repro', '--no-run-cache', { all: 'all', chains: 's7' }[goal] ?? `s7@${goal}`],
    ran: (text) => count(text, /^Running stage/gm),
    state: ['dvc.lock', '.dvc/cache', 'all.txt', ...STAGES.map((stage) => `s${stage}`)],
  },

  snakemake: {
    files: (items) => ({
      Snakefile: lines([
        `LAST = "${last(items)}".split()`,
        `rule all:\n  input: LAST\n  output: "all.txt"\n  shell: '${GATHER}'`,
        'rule chains:\n  input: LAST',
        STAGES.map((stage) => [
          `rule s${stage}:`,
          `  input: "${from(stage, '{item}')}"`,
          `  output: "s${stage}/{item}.txt"`,
          '  shell: "cp {input} {output}"',
        ]),
      ]),
    }),
    argv: (goal) => [
      'snakemake',
      '-c2',
      '-p',
      '--',
      { all: 'all', chains: 'chains' }[goal] ?? `s7/${goal}.txt`,
    ],
    ran: (text) => count(text, /^(Shell command: )?(cp|find) /gm),
    state: ['.snakemake', 'all.txt', ...STAGES.map((stage) => `s${stage}`)],
  },
};

export function isInstalled(name) {
  return spawnSync(TOOLS[name].argv('all')[0], ['--version'], { stdio: 'ignore' }).status === 0;
}

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(folder, name, '..'), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Gives the items. */
export function generate(folder, name, size) {
  const items = Array.from({ length: size }, (_item, index) => `item${index}`);
  writeFiles(folder, Object.fromEntries(items.map((item) => [`src/${item}.txt`, `${item}\n`])));
  writeFiles(folder, TOOLS[name].files(items));
  return items;
}
