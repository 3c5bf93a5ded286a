// The commands that an old Python's environment gets from its packages' entry points.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { consoleScripts } from '../../dist/rules/python/environments/old-environment.js';

test('every console script gets a launcher, and nothing else does', () => {
  const scripts = consoleScripts(`
    [console_scripts]
    blackd = blackd:main [d]
    pip2.7=pip._internal:cli.run
    ../escape = a:b
    it's = a:b
    no-function = a

    [gui_scripts]
    window = a:b
  `);
  assert.deepEqual(scripts, [
    ['blackd', 'import sys; from blackd import main; sys.argv[0] = "blackd"; sys.exit(main())'],
    ['pip2.7', 'import sys; from pip._internal import cli; sys.argv[0] = "pip2.7"; sys.exit(cli.run())'],
  ]);
  assert.deepEqual(consoleScripts(''), []);
});
