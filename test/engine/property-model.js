// Random graphs as pipelines, and what a correct build of one gives.

const HOW = ['in', 'gather', 'copy'];

/** Earlier targets that target `n` reads, each as an input, by gathering, or through its copies. */
const linksOf = (target, n) =>
  n === 0 ? [] : [...new Map(target.links.map(([to, how]) => [to % n, HOW[how]]))];

function fannedOut(graph) {
  const fanned = [];
  for (const [n, target] of graph.entries())
    fanned[n] = target.fansOut || linksOf(target, n).some(([to, how]) => how === 'in' && fanned[to]);
  return fanned;
}

const isCopied = (graph, n) =>
  graph[n].copies ||
  graph.some((target, at) => linksOf(target, at).some(([to, how]) => to === n && how === 'copy'));

export function pipelineOf(graph) {
  const fanned = fannedOut(graph);
  const entries = graph.map((target, n) => {
    const item = fanned[n] ? '${{ each.item.item }}' : 'a';
    const links = linksOf(target, n);
    const linked = (wanted, path) =>
      Object.fromEntries(links.filter(([, how]) => how === wanted).map(([to]) => [`t${to}`, path(to)]));
    const plain = {
      ...(target.fansOut && { src: '${{ each.item }}' }),
      ...(target.readsConfig && { config: 'config' }),
      ...linked('in', (to) => `:t${to}/o`),
    };
    const gather = linked('gather', (to) => `:t${to}/o`);
    const folders = {
      ...linked('copy', (to) => `paper/t${to}`),
      ...(target.readsData && { data: { path: `../data/${item}`, version: 1 } }),
    };
    const words = [
      ...Object.keys({ ...plain, ...gather }).map((name) => `\${{ in.${name} }}`),
      ...Object.keys(folders).map((name) => `\${{ in.${name} }}/*`),
    ];
    const run = [
      `x=$(cat /dev/null ${words.join(' ')})`,
      'eval "$MIDWAY"',
      // A lossy step keeps one character, so that changes often stop there.
      `printf %s "t${n}s${target.salt}(${target.lossy ? '${x::1}' : '$x'})" > o`,
      // No two runs give the same, so it shows which run a result is of.
      'echo $RANDOM$RANDOM$RANDOM > run',
      ...(target.editsDocs ? ['printf ! >> docs/edited'] : []),
    ];
    return [
      `t${n}`,
      {
        ...(target.fansOut && { each: { item: 'src/*' } }),
        in: { ...plain, ...folders, ...(target.editsDocs && { docs: 'docs' }) },
        gather,
        out: ['o', 'run', ...(target.editsDocs ? ['docs'] : [])],
        pass_env: ['MIDWAY'],
        run: run.join('; '),
        ...(isCopied(graph, n) && { copy_to: { o: `paper/t${n}/${item}` } }),
      },
    ];
  });
  return JSON.stringify({ targets: Object.fromEntries(entries.reverse()) });
}

/** By step: its files, its copy, and its identity, which is all that it may read. */
export function evaluate(graph, { sources, config, data }) {
  const steps = new Map();
  const fanned = fannedOut(graph);
  const itemsOf = (n) => (fanned[n] ? Object.keys(sources).sort() : ['']);
  const outputOf = (n, item) => steps.get(fanned[n] ? `t${n}:${item}` : `t${n}`).files.o;
  for (const [n, target] of graph.entries()) {
    const linked = (wanted) => linksOf(target, n).flatMap(([to, how]) => (how === wanted ? to : []));
    const whole = (to) => itemsOf(to).map((each) => [`t${to}/${each}`, outputOf(to, each)]);
    for (const item of itemsOf(n)) {
      const read = [
        ...(target.fansOut ? [[`src/${item}`, sources[item]]] : []),
        ...(target.readsConfig ? [['config', config]] : []),
        ...linked('in').map((to) => [`t${to}`, outputOf(to, item)]),
        ...linked('gather').flatMap(whole),
        ...linked('copy').flatMap(whole),
        ...(target.readsData ? [['data', data[item || 'a']]] : []),
      ];
      const text = read.map(([, content]) => content).join('');
      const o = `t${n}s${target.salt}(${target.lossy ? text.slice(0, 1) : text})`;
      steps.set(item === '' ? `t${n}` : `t${n}:${item}`, {
        files: { o, ...(target.editsDocs && { 'docs/edited': 'e!', 'docs/kept': 'k' }) },
        copy: isCopied(graph, n) ? `t${n}/${item || 'a'}` : undefined,
        identity: JSON.stringify([n, target.salt, read]),
      });
    }
  }
  return steps;
}

/** What `outputs/` and `paper/` hold, but for the files that differ from run to run. */
export function treesOf(model) {
  const steps = [...model];
  const files = steps.flatMap(([id, step]) =>
    Object.entries(step.files).map(([name, text]) => [`${id.replace(':', '/')}/${name}`, text]),
  );
  const copies = steps.flatMap(([, { copy, files }]) => (copy ? [[copy, files.o]] : []));
  return { outputs: Object.fromEntries(files), paper: Object.fromEntries(copies) };
}
