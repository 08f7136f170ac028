import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { ConnectAction, ConnectPreview } from '../../../shared/api/connect.ts';
import { messageOf } from '../../../shared/failure.ts';
import type { Table } from '../../storage/config-formats/format.ts';
import type { Client } from './clients.ts';
import { backupsOf, isLink, readConfig, writeConfig } from './config-file.ts';
import { entryOf, hasSection, withEntry, withoutEntry } from './config-text.ts';
import { type Bridge, diffEntries } from './entry.ts';

/** A change to another program's file, worked out but not made. */
export interface FileEdit extends Omit<ConnectPreview, 'label'> {
  /** The new text; `null` for no file. */
  after: string | null;
}

export interface Plan extends FileEdit, ConnectPreview {
  /** Belay's entry as it is now. */
  entry: Table | undefined;
}

/** The file that has Belay's entry, else the preferred one. */
export function chooseFile(client: Client, files: [string, ...string[]]): string {
  return files.find((file) => files.length > 1 && inspect(client, file)?.entry) ?? files[0];
}

/** For a file that is only consulted, so that a broken one just does not count. */
function inspect(client: Client, file: string): { text: string; entry: Table | undefined } | undefined {
  try {
    const text = readConfig(file);
    return text === null ? undefined : { text, entry: entryOf(client, text) };
  } catch {
    return undefined;
  }
}

/** The file as it was when Belay was last added. The text alone cannot tell an empty list from one that was absent. */
function textBeforeConnecting(client: Client, file: string): string | null {
  for (const backup of backupsOf(file)) {
    const found = inspect(client, backup);
    if (found && !found.entry) return found.text;
  }
  return null;
}

function disconnected(client: Client, bridge: Bridge, file: string, text: string): string | null {
  const original = textBeforeConnecting(client, file);
  if (original !== null && withEntry(client, bridge, original) === text) return original;
  if (withEntry(client, bridge, '') === text && !isLink(file)) return null;
  return withoutEntry(client, text, original === null || !hasSection(client, original));
}

function effectOf(before: string | null, after: string | null): Plan['effect'] {
  if (before === after) return 'none';
  if (before === null) return 'create';
  return after === null ? 'delete' : 'edit';
}

export function describeEdit(file: string, before: string | null, after: string | null): Omit<FileEdit, 'diff'> {
  const fingerprint = createHash('sha256')
    .update(JSON.stringify([file, before, after]))
    .digest('hex');
  return { file, effect: effectOf(before, after), fingerprint, after };
}

/** Returns the backup, if there is one. */
export function carryOut({ file, effect, after }: FileEdit): string | null {
  try {
    if (effect === 'delete') rmSync(file);
    return effect === 'none' || after === null ? null : writeConfig(file, after);
  } catch (error) {
    throw new Error(`Belay could not change ${file}: ${messageOf(error)}. Make it writable and try again.`);
  }
}

export function planChange(client: Client, bridge: Bridge, file: string, action: ConnectAction): Plan {
  try {
    const before = readConfig(file);
    const entry = entryOf(client, before ?? '');
    let after = before;
    if (action === 'connect') after = withEntry(client, bridge, before ?? '');
    else if (before !== null && entry) after = disconnected(client, bridge, file, before);

    const diff = before === after ? '' : diffEntries(client, entry, entryOf(client, after ?? ''));
    return { ...describeEdit(file, before, after), label: client.label, diff, entry };
  } catch (error) {
    throw new Error(`Belay left ${file} alone: ${messageOf(error)}. Correct that and try again.`, { cause: error });
  }
}
