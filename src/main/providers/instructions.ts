import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../shared/failure.ts';
import { MAX_INSTRUCTIONS_BYTES } from '../../shared/run.ts';
import { describePlace } from '../../shared/target.ts';
import type { Machine } from '../machines/machine.ts';

/** On this computer. */
export function readInstructions(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  checkSize(path, stat?.isFile() ? stat.size : undefined);
  return decode(path, () => readFileSync(path));
}

export async function readInstructionsOn({ files, target }: Machine, path: string): Promise<string> {
  const bytes = await files.read(path, MAX_INSTRUCTIONS_BYTES + 1);
  const name = describePlace({ cwd: path, target });
  checkSize(name, bytes?.length);
  return decode(name, () => bytes ?? undefined);
}

function checkSize(name: string, size: number | undefined): void {
  if (size === undefined) throw new Error(`The instructions file ${name} does not exist or is not a regular file.`);
  if (size > MAX_INSTRUCTIONS_BYTES) throw new Error(`The instructions file ${name} is over 512 KiB. Shorten it.`);
}

function decode(name: string, read: () => Buffer | undefined): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(read());
  } catch (error) {
    throw new Error(`The instructions file ${name} cannot be read as UTF-8 text: ${messageOf(error)}`);
  }
}
