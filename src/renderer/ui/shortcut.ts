import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from 'react';
import type { Shortcut } from '../../shared/commands.ts';

export const IS_MAC: boolean = navigator.userAgent.includes('Mac');

type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'shiftKey' | 'altKey' | 'repeat'>;

const PUNCTUATION: Record<string, string> = { BracketLeft: '[', BracketRight: ']', Slash: '/' };

export function isShortcut(event: KeyPress, { key, shift = false }: Shortcut): boolean {
  const modified = IS_MAC ? event.metaKey && !event.ctrlKey : event.ctrlKey && !event.metaKey;
  // A dash is in the slash's place on many layouts, and with Control it zooms out.
  const place = (event.key !== '-' && PUNCTUATION[event.code]) || event.code.replace(/^(Key|Digit)/, '');
  // On a layout without Latin letters or plain digits, the key's place stands in for its letter.
  const pressed = /^([a-z]+|[,/])$/i.test(event.key) ? event.key : place;
  const held = event.repeat || event.altKey;
  // Many layouts need Shift for a slash.
  const isShiftRight = event.shiftKey === shift || event.key === '/';
  return modified && !held && isShiftRight && pressed.toLowerCase() === key.toLowerCase();
}

/** Enter sends, unless it adds a line with Shift or confirms a word in an input method. */
export function sendOnEnter(event: ReactKeyboardEvent, send: () => void): void {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  send();
}

export function shortcutLabel({ key, shift }: Shortcut): string {
  return IS_MAC ? `${shift ? '⇧' : ''}⌘${key}` : `Ctrl+${shift ? 'Shift+' : ''}${key}`;
}

/** Works wherever the focus is, for as long as the component is mounted. */
export function useShortcut(shortcut: Shortcut, act: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!isShortcut(event, shortcut)) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}
