import koffi from 'koffi';
import { copyEnvironment, type Environment, parseEnvironment } from '../environment.ts';
import { type Handle, systemCall } from './system.ts';
import { THIS_PROCESS, TOKEN, withToken } from './token.ts';

const makeBlock = systemCall<[block: [unknown], token: Handle, inherit: 0]>(
  'userenv.dll',
  'int CreateEnvironmentBlock(_Out_ void **block, intptr_t, int)',
);
const freeBlock = systemCall<[block: unknown]>('userenv.dll', 'int DestroyEnvironmentBlock(void *)');

/** The variables that Windows would give a new session of this user. */
export function accountVariables(): Environment {
  const block: [unknown] = [null];
  const access = TOKEN.query | TOKEN.duplicate | TOKEN.impersonate;
  const isMade = withToken(THIS_PROCESS, access, (token) => makeBlock(block, token, 0));
  if (!isMade) throw new Error("Windows did not tell your account's variables.");
  // The block says no length: each variable ends with a NUL, and a second one ends them all.
  let text = '';
  while (!text.endsWith('\0\0')) text += String.fromCharCode(koffi.decode(block[0], text.length * 2, 'uint16_t'));
  freeBlock(block[0]);
  return copyEnvironment(parseEnvironment(text), 'win32');
}
