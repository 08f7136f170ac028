import { expect, test } from 'vitest';
import { actionOfKey } from './keys.ts';

test.each([
  ['ctrl c', 'KeyC', 'program', 'program'],
  ['ctrl shift C', 'KeyC', 'copy', 'program'],
  ['ctrl shift С', 'KeyC', 'copy', 'program'],
  ['ctrl n', 'KeyN', 'program', 'program'],
  ['ctrl 3', 'Digit3', 'page', 'program'],
  ['ctrl 6', 'Digit6', 'program', 'program'],
  ['ctrl alt ³', 'Digit3', 'program', 'program'],
  ['shift Enter', 'Enter', 'newline', 'newline'],
  ['shift Tab', 'Tab', 'program', 'program'],
  ['ctrl Tab', 'Tab', 'leave', 'leave'],
])('%s (%s) is for: %s, and on macOS: %s', (keys, code, elsewhere, onMac) => {
  const held = keys.split(' ');
  const [ctrlKey, shiftKey, altKey] = [held.includes('ctrl'), held.includes('shift'), held.includes('alt')];
  const press = { code, key: held.at(-1) ?? '', ctrlKey, shiftKey, altKey, metaKey: false };
  expect([actionOfKey(press, false), actionOfKey(press, true)]).toEqual([elsewhere, onMac]);
});
