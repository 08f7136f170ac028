import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plainText } from './line.ts';
import { markdownLines } from './markdown-lines.ts';
import { PaneLines } from './pane-lines.ts';

const shown = (text: string) => markdownLines(text, 'plain').map(plainText).join('\n');

test.each([
  ['## Plan\n\nUse **bold `code`** and *this*.', 'Plan\n\nUse bold code and this.'],
  ['- one\n  - [x] two\n1. three', '• one\n  ☑ two\n1. three'],
  ['Run:\n```sh\nrm *.o *.a\n```\nDone.', 'Run:\nrm *.o *.a\nDone.'],
  ['1. Run:\n   ```\n   ls\n   ```\n2. Go', '1. Run:\n   ls\n2. Go'],
  ['See [the docs](https://example.com/a_b).', 'See the docs (https://example.com/a_b).'],
  ['```\na\n\n# b\n```\n\n# c\n\n\nd', 'a\n\n# b\n\nc\n\n\nd'],
  ['> said\n> twice', '│ said\n│ twice'],
  ['| a | long |\n|--|--|\n| `xyz` | 1 |', 'a   │ long\nxyz │ 1'],
  ['a_b_c in ~/x and ~/y, 2 * 3, <b>&#27;</b>', 'a_b_c in ~/x and ~/y, 2 * 3, <b>&#27;</b>'],
])('%j is styled', (source, expected) => {
  expect(shown(source)).toBe(expected);
});

test('a code block that is cut into passages stays code, and what follows it is Markdown', () => {
  const pane = new PaneLines({ cwd: '/', detailed: false });
  const code = Array.from({ length: 400 }, (_, index) => `# **${index}** is a comment`);
  for (const [index, line] of ['```sh', ...code, '```', '**End**'].entries())
    pane.add({ seq: index + 1, at: 0, event: { type: 'text', id: 'm', text: `${line}\n` } });
  expect(pane.blocks().flat()).toEqual([
    ...code.map((text) => [{ tone: 'code', text }]),
    [{ tone: 'strong', text: 'End' }],
  ]);
});

test('styling loses no word and lets no control character in', () => {
  const marks = [
    '**',
    '*',
    '`',
    '\n',
    '\n\n',
    '# ',
    '- ',
    '> ',
    '[',
    '](',
    ')',
    '|',
    '\n|-|-|\n',
    ' ',
    '&#27;',
    '\x1b',
  ];
  const piece = fc.oneof(fc.constantFrom(...marks, '\n```\n'), fc.constant('é'));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
      const source = pieces.join('');
      // The rest of a fence's line names the language, and is not shown.
      fc.pre(!/```.*é/.test(source) && !source.includes('\x1b['));
      const lines = markdownLines(source, 'plain').map(plainText);
      expect(lines.join('')).not.toMatch(/\p{Cc}/u);
      expect(lines.join('').split('é').length).toBe(source.split('é').length);
    }),
    { seed: 15, numRuns: 400 },
  );
});
