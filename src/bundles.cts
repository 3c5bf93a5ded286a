// Loads the bundles that scripts/join-modules.js makes of the modules that most builds need. They are CommonJS,
// because Node loads that sooner, and because Node 20 can keep the compiled code of nothing else.

import fs = require('node:fs');
import nodeModule = require('node:module');
import vm = require('node:vm');

/** The exports of each module, by its path in dist/. */
type Bundle = Readonly<Record<string, Readonly<Record<string, unknown>>>>;

const loaded = new Map<string, Bundle>();
const scripts = new Map<string, vm.Script>();

function loadBundle(name: string): Bundle {
  const bundle = loaded.get(name) ?? evaluate(name);
  loaded.set(name, bundle);
  return bundle;
}

function evaluate(name: string): Bundle {
  const filename = `${__dirname}/../bundled/${name}.cjs`;
  const compiled = compiledPath(name);
  const script = new vm.Script(fs.readFileSync(filename, 'utf8'), {
    filename,
    cachedData: fs.existsSync(compiled) ? fs.readFileSync(compiled) : undefined,
  });
  scripts.set(name, script);
  // Code from V8's cache cannot use `import()` itself.
  const importFile = (path: string): Promise<unknown> => import(path);
  return script.runInThisContext()(nodeModule.createRequire(filename), loadBundle, importFile, __dirname);
}

/** Saves all that V8 has compiled of the bundles so far, for later starts on this version of Node. */
function saveCompiledCode(): void {
  for (const [name, script] of scripts) fs.writeFileSync(compiledPath(name), script.createCachedData());
}

function compiledPath(name: string): string {
  return `${__dirname}/../bundled/${name}-${process.version}-${process.platform}-${process.arch}.v8`;
}

export = { loadBundle, saveCompiledCode };
