import type { ConnectPreview } from '../shared/api/connect.ts';
import { revealHidden } from '../shared/text.ts';
import { confirm } from './confirm.ts';
import { type JsonOption, print, printJson } from './print.ts';

export interface ChangeOptions extends JsonOption {
  yes?: boolean;
}

export function describeEdit({ effect, file, diff }: Pick<ConnectPreview, 'effect' | 'file' | 'diff'>): string {
  return revealHidden(`This will ${effect} ${file}:\n\n${diff}`);
}

/** Shows a change, in words or as JSON, and throws unless the person agrees to it. */
export async function requireConsent(words: string, preview: object, { yes, json }: ChangeOptions): Promise<void> {
  if (!json) print(words);
  if (yes) return;
  if (json || !process.stdin.isTTY || !process.stdout.isTTY) {
    if (json) printJson(preview);
    throw new Error('Nothing was changed. Add --yes to make this change.');
  }
  if (!(await confirm('Make this change?'))) throw new Error('Nothing was changed.');
}
