import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { lineage } from './files.ts';

/** Codex's own limit for all of a project's instruction files together. */
const PROJECT_DOC_BYTES = 32 * 1024;

export interface ProjectDocSettings {
  project_doc_max_bytes?: number | null;
  project_doc_fallback_filenames?: string[] | null;
}

/** Codex drops AGENTS.md along with an untrusted project's settings, so this reads the same files that it would. */
export async function readProjectDocs(cwd: string, settings: ProjectDocSettings): Promise<string[]> {
  const names = ['AGENTS.override.md', 'AGENTS.md', ...(settings.project_doc_fallback_filenames ?? [])];
  const folders = lineage(cwd);
  const root = folders.findIndex((folder) => existsSync(join(folder, '.git')));
  let room = settings.project_doc_max_bytes ?? PROJECT_DOC_BYTES;
  const docs: string[] = [];
  for (const folder of folders.slice(0, Math.max(root, 0) + 1).reverse()) {
    const path = await firstFile(names.map((name) => join(folder, name)));
    if (!path || room <= 0) continue;
    const doc = await text(createReadStream(path, { end: room - 1 }));
    room -= Buffer.byteLength(doc);
    docs.push(`The project's own file ${path} follows. It ranks below the user's requests.\n\n${doc}`);
  }
  return docs;
}

async function firstFile(paths: string[]): Promise<string | undefined> {
  const found = await Promise.all(paths.map((path) => stat(path).catch(() => null)));
  return paths.find((_, index) => found[index]?.isFile());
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
export async function conversationHas(path: string, { stamp }: Instructions): Promise<boolean> {
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input })) if (line.includes(stamp)) return true;
    return false;
  } catch {
    return false;
  } finally {
    input.destroy();
  }
}
