import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { realPath } from '../../machines/paths/real-paths.ts';
import { checkConversationFolder } from '../conversation-folder.ts';
import type { SessionContext } from '../provider.ts';
import { dataFolder } from './user-config.ts';

/** The index is private to `agy`. Where it is absent, busy or of another shape, it tells nothing. */
function foldersOf(home: string, conversationId: string): string[] {
  let index: DatabaseSync | undefined;
  try {
    index = new DatabaseSync(join(dataFolder(home), 'conversation_summaries.db'), { readOnly: true });
    const find = index.prepare('SELECT workspace_uris FROM conversation_summaries WHERE conversation_id = ?');
    const uris = z.array(z.string()).parse(JSON.parse(String(find.get(conversationId)?.workspace_uris)));
    return uris.map((uri) => fileURLToPath(uri));
  } catch {
    return [];
  } finally {
    index?.close();
  }
}

/** `agy` itself resumes a conversation in any folder. */
export async function requireOrigin({ cli, cwd, conversationId }: SessionContext): Promise<void> {
  const folders = conversationId === null ? [] : foldersOf(cli.home, conversationId);
  const origin = folders.find((folder) => realPath(folder) === cwd) ?? folders[0];
  if (origin !== undefined) await checkConversationFolder(cli.machine.files, origin, cwd);
}
