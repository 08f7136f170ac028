import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import type { Files } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { checkConversationFolder } from '../conversation-folder.ts';
import type { SessionContext } from '../provider.ts';
import { dataFolder } from './user-config.ts';

const MAX_INDEX_BYTES = 32 * 1024 * 1024;

/** The index is private to `agy`. Where it is absent, busy or of another shape, it tells nothing. */
function foldersOf(path: string, conversationId: string, windows: boolean): string[] {
  let index: DatabaseSync | undefined;
  try {
    index = new DatabaseSync(path, { readOnly: true });
    const find = index.prepare('SELECT workspace_uris FROM conversation_summaries WHERE conversation_id = ?');
    const uris = z.array(z.string()).parse(JSON.parse(String(find.get(conversationId)?.workspace_uris)));
    return uris.map((uri) => fileURLToPath(uri, { windows }));
  } catch {
    return [];
  } finally {
    index?.close();
  }
}

/** SQLite opens only files of this computer. */
async function inCopyOf<T>(files: Files, path: string, read: (copy: string) => T): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'belay-'));
  try {
    for (const ending of ['', '-wal']) {
      const bytes = await files.read(path + ending, MAX_INDEX_BYTES);
      if (bytes) await writeFile(join(folder, `index${ending}`), bytes);
    }
    return read(join(folder, 'index'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** `agy` itself resumes a conversation in any folder. */
export async function requireOrigin({ cli: { home, machine }, cwd, conversationId }: SessionContext): Promise<void> {
  if (conversationId === null) return;
  const { files, target, platform } = machine;
  const index = pathStyle(home).join(dataFolder(home), 'conversation_summaries.db');
  const read = (path: string): string[] => foldersOf(path, conversationId, platform === 'win32');
  const folders = target ? await inCopyOf(files, index, read) : read(index);
  const real = await Promise.all(folders.map((folder) => files.realPath(folder)));
  const origin = folders[real.indexOf(cwd)] ?? folders[0];
  if (origin !== undefined) await checkConversationFolder(files, origin, cwd);
}
