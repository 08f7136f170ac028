import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../shared/failure.ts';
import { MAX_INSTRUCTIONS_BYTES } from '../../shared/run.ts';

export function readInstructions(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new Error(`The instructions file ${path} does not exist or is not a regular file.`);
  if (stat.size > MAX_INSTRUCTIONS_BYTES) throw new Error(`The instructions file ${path} is over 512 KiB. Shorten it.`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new Error(`The instructions file ${path} cannot be read as UTF-8 text: ${messageOf(error)}`);
  }
}
