import type { Shortcut } from '../../shared/commands.ts';

export type KeyAction = 'program' | 'page' | 'copy' | 'newline' | 'leave';

type KeyPress = Pick<KeyboardEvent, 'code' | 'key' | 'ctrlKey' | 'metaKey' | 'shiftKey' | 'altKey'>;

/** Who gets a key pressed in a terminal. Control with a letter is always the program's. */
export function actionOfKey({ code, key, ctrlKey, metaKey, shiftKey, altKey }: KeyPress, isMac: boolean): KeyAction {
  if (altKey) return 'program';
  if (key === 'Tab' && ctrlKey) return 'leave';
  if (key === 'Enter' && shiftKey && !ctrlKey && !metaKey) return 'newline';
  if (isMac || !ctrlKey) return 'program';
  const letter = /^[a-z]$/i.test(key) ? key.toUpperCase() : code.replace('Key', '');
  if (shiftKey) return letter === 'C' ? 'copy' : 'program';
  // These change screens. What a terminal would send for them has other keys too: Esc, Ctrl+\ and Ctrl+].
  return /^Digit[1-5]$/.test(code) ? 'page' : 'program';
}

/** Control with a letter belongs to the program. */
export function terminalShortcuts(isMac: boolean): Record<'find' | 'copy' | 'paste', Shortcut> {
  const shift = !isMac;
  return { find: { key: isMac ? 'F' : 'S', shift }, copy: { key: 'C', shift }, paste: { key: 'V', shift } };
}
