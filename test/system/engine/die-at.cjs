// Preloaded into cmbuild: kills it with SIGKILL just before its Nth change to the disk. A write is
// cut in half first. With no N, prints how many changes there were.

const fs = require('node:fs');

const fatal = Number(process.env.DIE_AT);
let changes = 0;
for (const name of [
  'mkdir',
  'writeFile',
  'appendFile',
  'rename',
  'unlink',
  'rmdir',
  'symlink',
  'link',
  'utimes',
]) {
  const real = fs[`${name}Sync`];
  fs[`${name}Sync`] = (...args) => {
    if (++changes === fatal) {
      try {
        if (name.endsWith('File')) real(args[0], args[1].slice(0, args[1].length >> 1));
      } finally {
        process.kill(process.pid, 'SIGKILL');
      }
    }
    return real(...args);
  };
}
require('node:module').syncBuiltinESMExports();
process.on('exit', () => fs.writeSync(2, `changes: ${changes}\n`));
