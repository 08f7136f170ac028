import { fstatSync } from 'node:fs';
import { text as readAll } from 'node:stream/consumers';
import { warn } from './print.ts';

const TO_SEND_BOTH = 'To send both, pipe in both: { echo "PROMPT"; cat FILE; } |';

export const ATTACH = 'send an image, a PDF or a text file of this computer too; repeatable';

export async function promptFrom(words: string[], command: string): Promise<string> {
  if (words.length === 0) {
    if (process.stdin.isTTY) throw new Error('give a prompt, or pipe one in.');
    return readAll(process.stdin);
  }
  // With a prompt given, stdin is left alone: reading it could take a calling script's own input, or wait for ever.
  const ignored = inputOnStdin();
  if (ignored) warn(`the ${ignored} is not sent, because a prompt was given. ${TO_SEND_BOTH} ${command}`);
  return words.join(' ');
}

/** A here-document is a pipe or a file, as the shell pleases. Windows gives every child of a program a pipe. */
export function inputOnStdin(): string | null {
  const input = fstatSync(0);
  if (input.isFile()) return input.size > 0 ? 'file on stdin' : null;
  return process.platform !== 'win32' && input.isFIFO() ? 'piped input' : null;
}
