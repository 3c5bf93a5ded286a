// The conversion of a post's HTML to Markdown.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { htmlToMarkdown } from '../../dist/rules/bugs/reading/html-to-markdown.js';
import { blocksIn } from '../../dist/rules/lib/llm-text.js';

test('the code in a block is unchanged, wherever the block is', () => {
  const code = '  if a < b:\n\tprint("$& ``` *_*")  \n\n\n\n```\n> x';
  const escaped = code.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const blocks = [
    `<pre><code>${escaped}\n</code></pre>`,
    `<pre>${escaped.replaceAll('\n', '<br>')}</pre>`,
    `<pre><code>${escaped.replace('print', '<b>print</b>')}</code>\n</pre>`,
  ];
  const places = [
    '@',
    '<ol><li>Run@</li></ol>',
    '<ul><li>@</li></ul>',
    '<blockquote>@</blockquote>',
    '<div><b>@</b>a</div>',
  ];
  for (const block of blocks)
    for (const place of places) {
      const markdown = htmlToMarkdown(place.replace('@', () => block));
      assert.deepEqual(
        blocksIn(markdown).map((each) => each.code),
        [code],
        markdown,
      );
    }
});

test('prose keeps its structure, and gains no backslashes', () => {
  const html = `<h2>Why?</h2><p>my_list[0] is <em>not</em> <code>a  *b</code>, see <a href="u">this</a> <img src="data:,x"></p>
<script>x</script><ol><li>One</li><li>Two</li></ol><table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td></td></tr></table>`;
  assert.equal(
    htmlToMarkdown(html),
    '## Why?\n\nmy_list[0] is *not* `a  *b`, see [this](u) [an image]\n\n1.  One\n2.  Two\n\n| a | b |\n| 1 |  |',
  );
});

test('Markdown is not converted, and HTML that is nested too deep is refused', () => {
  for (const text of ['a <b>c</b>', '<p>a</p>\n```\n<b>\n```']) assert.equal(htmlToMarkdown(text), text);
  assert.throws(() => htmlToMarkdown('<div>'.repeat(20_000)), /nested more than 2000 deep/);
});
