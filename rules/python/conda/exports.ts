// Loosening an export that cannot be solved as it is. It pins builds and system libraries that belong to one
// platform and one channel. The versions of the packages that do the work are never changed.

import { posix } from 'node:path';

const names = (list: string): RegExp => new RegExp(`^(${list.trim().replace(/\s+/g, '|')})$`);

/** They choose or hold one system's runtime. Whatever is needed in their place comes as a dependency. */
const OF_ONE_SYSTEM =
  names(`_.+ appnope blas icc_rt intel-openmp ld_impl_.+ libcxx libgcc(-ng)? libgfortran.* libgomp
  libstdcxx(-ng)? libwinpthread llvm-openmp m2w64-.+ mkl mkl-service mkl_fft mkl_random msys2-.+ numpy-base
  python_abi pywin32 pywinpty ucrt vc vc14_runtime vcomp14 vs20\\d\\d_runtime win_inet_pton wincertstore winpty`);
const LIBRARY =
  names(`lib(?!rosa|pysal|svm|linear|cst|sass|tmux|torch|xgboost|opencv).+ brotli(-bin)? bzip2 c-ares
  ca-certificates dbus expat fontconfig freetype giflib glib gst-plugins-base gstreamer icu jpeg krb5 lcms2 lerc lz4-c
  ncurses openjpeg openssl pcre2? pthread-stubs readline sqlite tbb tk tzdata xorg-.+ xz yaml zeromq zlib zstd`);
const PACKAGING = names('certifi pip setuptools wheel');

interface Pin {
  readonly name: string;
  readonly version: string;
  readonly build: string | undefined;
}

export function packageName(spec: string): string {
  return /^[\w.-]*/.exec(spec.replace(/.*::/, ''))?.[0].toLowerCase() ?? '';
}

/** Every package has an exact version, system libraries too. */
export function isExport(specs: readonly string[]): boolean {
  const ofSystem = specs.map(packageName).filter((name) => OF_ONE_SYSTEM.test(name) || LIBRARY.test(name));
  return ofSystem.length >= 3 && specs.every((spec) => pinIn(spec));
}

/** The next specs to try after the solver's message, or undefined if nothing more may be loosened. */
export function loosen(specs: readonly string[], conflict: string, exported: boolean): string[] | undefined {
  const missing = missingIn(conflict);
  const withoutBuild = (spec: string): string => (pinIn(spec)?.build ? spec.replace(/=[^=]*$/, '') : spec);
  const ofExport = (spec: string): string | undefined => {
    const name = packageName(spec);
    if (OF_ONE_SYSTEM.test(name)) return undefined;
    if (LIBRARY.test(name)) return spec === name && missing.has(name) ? undefined : name;
    if (!missing.has(name)) return spec;
    if (pinIn(spec)?.build) return withoutBuild(spec);
    if (name === 'python') return spec.replace(/=+(\d+\.\d+)\..*/, '=$1');
    return PACKAGING.test(name) ? name : spec;
  };
  const changes = [
    (spec: string): string => (missing.has(packageName(spec)) ? withoutBuild(spec) : spec),
    ...(exported ? [ofExport, withoutBuild] : []),
  ];
  return changes
    .map((change) => specs.flatMap((spec) => change(spec) ?? []))
    .find((next) => next.join() !== specs.join());
}

/** The packages of which the solver found no such version or build. */
export function missingIn(conflict: string): Set<string> {
  return new Set([...conflict.matchAll(/─ ([\w.-]+) [^\n]*does not exist/g)].map(([, name = '']) => name));
}

/** What was changed, for the user. Undefined if nothing was. */
export function describeChanges(
  written: readonly string[],
  used: readonly string[],
  packages: readonly string[],
): string | undefined {
  const versions = new Map(
    packages.map((address) => {
      const [, name, version] = /^(.+)-([^-]+)-[^-]+$/.exec(posix.basename(address)) ?? [];
      return [name, version];
    }),
  );
  const changed = written.filter((spec) => !used.includes(spec)).flatMap((spec) => pinIn(spec) ?? []);
  const list = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`${title}: ${items.join(', ')}`] : [];
  const parts = [
    ...list(
      'Another build',
      changed.filter(({ name, version }) => versions.get(name) === version).map(({ name }) => name),
    ),
    ...list(
      'Another version',
      changed.flatMap(({ name, version }) =>
        (versions.get(name) ?? version) === version ? [] : `${name} ${versions.get(name)}`,
      ),
    ),
    ...list(
      'Left out',
      changed.flatMap(({ name }) => (versions.has(name) ? [] : name)),
    ),
  ];
  return parts.join('. ') || undefined;
}

function pinIn(spec: string): Pin | undefined {
  const [, name, version, build] = /^(?:\S+::)?([\w.-]+)==?([\w.+!]+)(?:=([\w.+]+))?$/.exec(spec) ?? [];
  return name && version ? { name: name.toLowerCase(), version, build } : undefined;
}
