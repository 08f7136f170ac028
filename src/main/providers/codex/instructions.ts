import { createHash } from 'node:crypto';
import type { Files } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { foldersFromRepository } from '../repository.ts';

/** Codex's own limit for all of a project's instruction files together. */
const PROJECT_DOC_BYTES = 32 * 1024;

export interface ProjectDocSettings {
  project_doc_max_bytes?: number | null;
  project_doc_fallback_filenames?: string[] | null;
}

/** Codex drops AGENTS.md along with an untrusted project's settings, so this reads the same files that it would. */
export async function readProjectDocs(files: Files, cwd: string, settings: ProjectDocSettings): Promise<string[]> {
  const names = ['AGENTS.override.md', 'AGENTS.md', ...(settings.project_doc_fallback_filenames ?? [])];
  let room = settings.project_doc_max_bytes ?? PROJECT_DOC_BYTES;
  const docs: string[] = [];
  for (const folder of await foldersFromRepository(files, cwd)) {
    const path = await firstFile(
      files,
      names.map((name) => pathStyle(cwd).join(folder, name)),
    );
    if (!path || room <= 0) continue;
    const doc = new TextDecoder().decode((await files.read(path, room)) ?? undefined);
    room -= Buffer.byteLength(doc);
    docs.push(`The project's own file ${path} follows. It ranks below the user's requests.\n\n${doc}`);
  }
  return docs;
}

async function firstFile(files: Files, paths: string[]): Promise<string | undefined> {
  const found = await Promise.all(paths.map((path) => files.kindOf(path)));
  return paths[found.indexOf('file')];
}

export interface Instructions {
  text: string;
  /** Part of `text`, by which a saved conversation shows that it has had these instructions. */
  stamp: string;
}

export function joinInstructions(parts: string[]): Instructions {
  const joined = parts.join('\n\n');
  const stamp = `<!-- instructions ${createHash('sha256').update(joined).digest('hex').slice(0, 16)} -->`;
  return { text: `${joined}\n\n${stamp}`, stamp };
}

/** A conversation that cannot be read counts as not having had them. */
export async function conversationHas(files: Files, path: string, { stamp }: Instructions): Promise<boolean> {
  return (await files.firstLineWith(path, stamp)) !== null;
}
