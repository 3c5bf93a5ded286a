// Loading a project's own rule from a module. It is bundled first: that names every file it
// loads, and means that the code which runs is the code that was hashed, even in a long process.

import { createRequire } from 'node:module';
import { dirname, extname, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type BuildFailure, build, type Loader, type Plugin } from 'esbuild';
import type { Rule } from '../api/rule.js';
import { messageOf, PipelineError, usageError } from '../errors.js';
import { digestOf } from '../store/digest.js';
import type { Sources } from '../store/working-copy/sources.js';
import type { LoadedRule } from './model.js';

const API = new URL('../library.js', import.meta.url).href;
const LOADERS: Readonly<Record<string, Loader>> = {
  '.ts': 'ts',
  '.mts': 'ts',
  '.cts': 'ts',
  '.json': 'json',
};

export async function loadRuleModule(name: string, path: string, sources: Sources): Promise<LoadedRule> {
  const { root } = sources.project;
  const identity: Record<string, string> = { rule: 'module' };
  const track = (file: string): Buffer => {
    const bytes = sources.read(relative(root, file));
    identity[`rule file ${relative(root, file)}`] = digestOf(bytes);
    return bytes;
  };

  const entry = resolve(root, path);
  const code = await bundle(entry, tracking(track, sources), root);
  let rule: unknown;
  try {
    rule = (await import(`data:text/javascript;base64,${Buffer.from(code).toString('base64')}`)).default;
  } catch (error) {
    throw usageError(`${path} failed while loading: ${messageOf(error).replace(/data:\S+/g, path)}`);
  }
  if (!isRule(rule)) {
    throw usageError(
      `${path} does not export a rule`,
      'Write: export default defineRule({ out: […], run(step) { … } })',
    );
  }
  for (const url of rule.data ?? []) {
    const file = url instanceof URL ? fileURLToPath(url) : resolve(dirname(entry), String(url));
    if (sources.look(relative(root, file)).kind !== 'file')
      throw usageError(`${path} lists ${relative(root, file)} under data, which is not a file`);
    track(file);
  }
  return { name, identity, rule };
}

function isRule(value: unknown): value is Rule<never> {
  return typeof value === 'object' && value !== null && 'run' in value && typeof value.run === 'function';
}

async function bundle(entry: string, plugin: Plugin, root: string): Promise<string> {
  const from = JSON.stringify(entry);
  try {
    const { outputFiles } = await build({
      entryPoints: [entry],
      absWorkingDir: root,
      bundle: true,
      write: false,
      format: 'esm',
      platform: 'node',
      preserveSymlinks: true,
      logLevel: 'silent',
      tsconfigRaw: {},
      banner: { js: `const require = (await import('node:module')).createRequire(${from});` },
      plugins: [plugin],
    });
    return outputFiles[0]?.text ?? '';
  } catch (error) {
    if (!isBuildFailure(error)) throw error;
    throw new PipelineError(
      error.errors.map(({ text, location }) => ({
        message: text,
        place: location
          ? { file: location.file, line: location.line, column: location.column + 1, text: location.lineText }
          : undefined,
      })),
    );
  }
}

function isBuildFailure(error: unknown): error is BuildFailure {
  return error instanceof Error && 'errors' in error;
}

function tracking(track: (file: string) => Buffer, sources: Sources): Plugin {
  const { root } = sources.project;
  return {
    name: 'cmbuild',
    setup(hooks): void {
      hooks.onResolve({ filter: /^cmbuild$/ }, ({ kind }) =>
        kind === 'require-call'
          ? { errors: [{ text: 'cmbuild is an ES module: use import, or export a plain object' }] }
          : { path: API, external: true },
      );
      // A package stays where it is installed, and is identified by its package.json.
      hooks.onResolve({ filter: /^[^./#]/ }, async ({ path, kind, resolveDir, pluginData }) => {
        if (pluginData) return undefined;
        const found = await hooks.resolve(path, { kind, resolveDir, pluginData: true });
        const home = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(found.path)?.[0];
        if (!home) return undefined;
        track(`${home}/package.json`);
        const required = kind === 'require-call';
        return {
          path: required ? createRequire(`${resolveDir}/`).resolve(path) : pathToFileURL(found.path).href,
          external: true,
        };
      });
      hooks.onLoad({ filter: /./, namespace: 'file' }, ({ path }) => {
        const text = track(path).toString();
        const loader = LOADERS[extname(path)] ?? 'js';
        // An import whose name is computed takes in every file that it could mean.
        if (/(import|require)\s*\(\s*(`|['"][^'"]*['"]\s*\+)/.test(text))
          sources.list(relative(root, dirname(path)));
        // A file beside the module that the code names is taken to be read by it.
        for (const [, name = ''] of text.matchAll(/['"`]([\w./-]+\.\w+)['"`]/g)) {
          const file = resolve(dirname(path), name.replace(/^\//, ''));
          if (sources.look(relative(root, file)).kind === 'file') track(file);
        }
        const contents = text
          .replace(/\bimport\.meta\.url\b/g, () => JSON.stringify(pathToFileURL(path).href))
          .replace(/(?<!(?:const|let|var) )\b(import\.meta\.dirname|__dirname)\b/g, () =>
            JSON.stringify(dirname(path)),
          );
        return { contents: loader === 'json' ? text : contents, loader };
      });
    },
  };
}
