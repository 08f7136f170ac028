import { FailureError } from '../../shared/failure.ts';
import type { Files } from '../machines/machine.ts';

/**
 * Refuses to resume a conversation in the wrong project. One whose folder has been renamed or removed may go on anywhere.
 * `origin` is the path that the CLI recorded, which may lead through a link.
 */
export async function checkConversationFolder(files: Files, origin: string, cwd: string): Promise<void> {
  const [real, kind] = await Promise.all([files.realPath(origin), files.kindOf(origin)]);
  if (kind !== 'folder' || real === cwd) return;
  throw new FailureError('conversation', `That conversation began in ${origin}. Resume it there, or start a new run.`);
}
