import { expect, test } from 'vitest';
import { editorArguments, editorChoices } from './editor.ts';

test('prefers the editor that the user names, unless it needs a terminal', () => {
  expect(editorChoices({ VISUAL: 'vim', EDITOR: '/opt/my apps/zed --wait' }, 'linux')[0]).toBe('/opt/my apps/zed');
  expect(editorChoices({ EDITOR: 'nano' }, 'linux')).not.toContain('nano');
  expect(editorChoices({}, 'darwin').at(-1)).toMatch(/^\/Applications\//);
});

test.each([
  ['C:\\bin\\code.cmd', ['--goto', '/a b.ts:3:1']],
  ['subl', ['/a b.ts:3:1']],
  ['idea64.exe', ['--line', '3', '/a b.ts']],
  ['other', ['/a b.ts']],
])('tells %s the line in its own way', (program, expected) => {
  expect(editorArguments(program, { path: '/a b.ts', line: 3 })).toEqual(expected);
});
