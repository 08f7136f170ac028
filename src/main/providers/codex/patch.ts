import type { FileChange } from '../../../shared/approval.ts';
import { pathStyle } from '../../machines/paths/folders.ts';

const HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/;
const KINDS = { 'Add File': 'add', 'Delete File': 'delete' } as const;

/** What a text in the format of Codex's `apply_patch` would change. Like Codex, it accepts an indented header. */
export function readPatch(patch: string, cwd: string): FileChange[] {
  const changes: { change: FileChange; lines: string[] }[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, name] = HEADER.exec(line.trim()) ?? [];
    const last = changes.at(-1);
    if (name === undefined) {
      if (/^[@+ -]/.test(line)) last?.lines.push(line);
      continue;
    }
    const path = pathStyle(cwd).resolve(cwd, name);
    if (verb === 'Move to' && last && !last.change.movedTo) last.change.movedTo = path;
    else {
      const kind = verb === 'Add File' || verb === 'Delete File' ? KINDS[verb] : 'update';
      changes.push({ change: { path, kind, diff: '' }, lines: kind === 'add' ? ['@@'] : [] });
    }
  }
  return changes.map(({ change, lines }) => ({ ...change, diff: lines.join('\n') }));
}
