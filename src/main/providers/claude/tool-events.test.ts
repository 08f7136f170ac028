import { expect, test } from 'vitest';
import { describeTool, toolChanges } from './tool-events.ts';

const edit = (input: object, text?: string | null) =>
  toolChanges({ id: 't', name: 'Edit', input: { file_path: 'a.txt', ...input } }, '/project', text)[0];

test('a call with no usable title is a plain tool', () => {
  expect(describeTool({ id: 't', name: 'Bash', input: { command: 7 } })).toEqual({ kind: 'tool', title: 'Bash' });
});

test.each([
  [{ old_string: 'a', new_string: '$&' }, 'a\nb\n', '-a\n+$&\n b'],
  [{ old_string: 'a', new_string: 'b', replace_all: true }, 'a\na\n', '-a\n-a\n+b\n+b'],
  [{ old_string: 'a\nb', new_string: 'a\nc' }, 'a\r\nb\r\n', ' a\n-b\n+c'],
  [{ old_string: 'a', new_string: '' }, 'a\nb\n', '-a\n b'],
  [{ old_string: 'a', new_string: 'b' }, undefined, '-a\n+b'],
])('shows the edit %j of %j', (input, text, lines) => {
  expect(edit(input, text)?.diff.replace(/^@@.*\n/, '')).toBe(lines);
});

test('an edit with nothing to replace adds the file', () => {
  expect(edit({ old_string: '', new_string: 'a\n' }, null)).toMatchObject({ kind: 'add' });
});
