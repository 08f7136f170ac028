import type { WatchChange } from '../../../shared/api/watch.ts';
import { messageOf } from '../../../shared/failure.ts';
import { backupsOf, isLink, readConfig } from '../../mcp/connect/config-file.ts';
import { diffTexts } from '../../mcp/connect/entry.ts';
import { describeEdit, type FileEdit } from '../../mcp/connect/plan.ts';
import type { HookEntry } from '../../providers/watcher.ts';

/** The file as it was when the hook was last added. The text alone cannot tell an empty list from one that was absent. */
function textBeforeWatching(hook: HookEntry, file: string): string | null {
  for (const backup of backupsOf(file)) {
    try {
      const text = readConfig(backup);
      if (text !== null && hook.show(text) === '') return text;
    } catch {
      // A broken backup just does not count.
    }
  }
  return null;
}

function unwatched(hook: HookEntry, file: string, text: string, launcher: string): string | null {
  const original = textBeforeWatching(hook, file);
  if (original !== null && hook.add(original, launcher) === text) return original;
  return hook.add('', launcher) === text && !isLink(file) ? null : hook.remove(text);
}

/** Works out the change to a CLI's configuration, and does not make it. */
export function planHook(hook: HookEntry, file: string, launcher: string, action: WatchChange['action']): FileEdit {
  try {
    const before = readConfig(file);
    const entry = hook.show(before ?? '');
    let after = before;
    if (action === 'watch') after = hook.add(before ?? '', launcher);
    else if (before !== null && entry) after = unwatched(hook, file, before, launcher);
    return { ...describeEdit(file, before, after), diff: diffTexts(entry, hook.show(after ?? '')) };
  } catch (error) {
    throw new Error(`Belay left ${file} alone: ${messageOf(error)}. Correct that and try again.`, { cause: error });
  }
}
