// A substituted value reaches bash as the same text.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { compileShell, renderShell } from '../../dist/src/pipeline/expressions/shell-command.js';
import { Templates } from '../../dist/src/pipeline/expressions/template.js';
import { Document } from '../../dist/src/pipeline/file/document.js';
import { invocation } from '../../dist/src/runtime/shells.js';

/** `@` stands for the value. */
function render(script, value) {
  const document = new Document('test', Buffer.from('{}'));
  const template = compileShell(
    new Templates(document, { v: value }).parse(script.replaceAll('@', '${{ vars.v }}'), [], []),
    document,
  );
  document.finish();
  return renderShell(template, () => null);
}

const shell = (script) =>
  execFileSync('bash', ['-c', `exec ${invocation(script)}`], {
    encoding: 'utf8',
    // With a socket for its input, bash would read the user's .bashrc.
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { PATH: process.env.PATH, X: 'x' },
  });

const PLACES = [
  ['printf [%s] @', (v) => `[${v}]`],
  ['printf [%s] a@b', (v) => `[a${v}b]`],
  ['printf [%s] "a @ $X@"', (v) => `[a ${v} x${v}]`],
  ["printf [%s] 'a @ $X'", (v) => `[a ${v} $X]`],
  ["printf [%s] $'a\\'@\\t'", (v) => `[a'${v}\t]`],
  ['printf [%s] "$(printf %s. "@")" $X@', (v) => `[${v}.][x${v}]`],
  ['printf [%s] "\\"@" \\\'@ ${X}@ "${#X}@"', (v) => `["${v}]['${v}][x${v}][1${v}]`],
  ['# it\'s @\nv=@; printf [%s] "$v" # "@', (v) => `[${v}]`],
  ["cat <<'E' >/dev/null\nit's \"\nE\nprintf [%s] @", (v) => `[${v}]`],
  ['cat <<< @; ( printf %s $((1 << 2))@ )', (v) => `${v}\n4${v}`],
  ['case @ in @) printf [%s] @;; esac', (v) => `[${v}]`],
];

test('a value reaches the command as the same text, wherever it is written', () => {
  const pieces = [
    "'",
    '"',
    '`echo x`',
    '$(echo x)',
    '$X',
    '\\',
    '\n',
    ' ',
    '*',
    ';',
    '#',
    '!',
    '~',
    '{a,b}',
    '&',
    '>',
    'é',
    '-',
    '${{ vars.v }}',
    ')',
  ];
  const values = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(values, (value) => {
      const scripts = PLACES.map(([script]) => render(script, value));
      assert.equal(shell(scripts.join('\n')), PLACES.map(([, expected]) => expected(value)).join(''));
      // Alone, this one is started without a shell of its own.
      assert.equal(shell(render('env printf %s @', value)), value);
    }),
    { seed: 3, numRuns: process.env.CMBUILD_TEST_HEAVY ? 500 : 45 },
  );
});

test('a list is several words, inside quotes too', () => {
  for (const script of ['printf [%s] @', 'printf [%s] "@"', "printf [%s] '@'"])
    assert.equal(shell(render(script, ['a b', '', 3])), '[a b][][3]');
});

test('where the shell does arithmetic, only a whole number is let in', () => {
  for (const script of [
    'echo $((@ + 0))',
    '((x = @)); echo $x',
    'echo "$[@]"',
    'a[@]=1; echo ${!a[*]}',
    '[[ @ -eq 7 ]] && echo 7',
    '[[ 7 -le "@" ]] && echo 7',
  ]) {
    assert.equal(shell(render(script, 7)), '7\n');
    assert.throws(() => render(script, 'a[$(echo x)]'), /not a whole number/);
  }
});

test('a place where text cannot be guaranteed is refused', () => {
  const scripts = [
    'cat <<E\n@\nE',
    "cat <<-'E'\n\t@\n\tE",
    'cat <<A <<B\nA\n@\nB',
    'echo `echo @`',
    'echo ${X:-@}',
    'echo \\@',
    'echo $@',
    'echo "$(case a in a) echo @;; esac)"',
  ];
  for (const script of scripts) assert.throws(() => render(script, 'v'), /cannot be kept as text/, script);
});
