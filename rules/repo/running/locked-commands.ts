// Rewrites a plan's command for an environment whose packages come from a lock. See locked-installs.sh.

export const LOCKED_INSTALLS = new URL('./locked-installs.sh', import.meta.url);

export function forLockedEnvironment(command: string): string {
  return command
    .replace(/(^|[\s;&|(])(python|pip)[23](\.\d+)?(?= )/g, '$1$2')
    .replace(/\bpython -m pip install\b/g, 'pip install')
    .replace(/\bpython setup\.py (install|develop)\b[^;&|\n]*/g, 'pip install -e . ');
}
