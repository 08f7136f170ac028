import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Files } from '../../machines/machine.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { foldersOfProject, type ProjectPlace } from '../repository.ts';
import type { Config } from './config.ts';

/** Codex's own limit for all of a project's instruction files together. */
const PROJECT_DOC_BYTES = 32 * 1024;

const DocSettings = z.object({
  project_doc_max_bytes: z.number().catch(PROJECT_DOC_BYTES),
  project_doc_fallback_filenames: z.array(z.string()).catch([]),
});

/**
 * Codex drops AGENTS.md along with an untrusted project's settings, so this reads the same files that it would.
 * A link that leads out of the project is skipped, since it could send any file to the model.
 */
export async function readProjectDocs(files: Files, place: ProjectPlace, config: Config): Promise<string[]> {
  const { cwd } = place;
  const settings = DocSettings.parse(config);
  const folders = await foldersOfProject(files, place);
  const names = ['AGENTS.override.md', 'AGENTS.md', ...settings.project_doc_fallback_filenames];
  let room = settings.project_doc_max_bytes;
  const docs: string[] = [];
  for (const folder of folders) {
    const path = await firstFile(
      files,
      names.map((name) => pathStyle(cwd).join(folder, name)),
    );
    const real = path && (await files.realPath(path));
    if (!real || !isInside(real, folders[0] ?? cwd) || room <= 0) continue;
    const doc = new TextDecoder().decode((await files.read(real, room)) ?? undefined);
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
