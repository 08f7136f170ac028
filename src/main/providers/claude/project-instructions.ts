import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { MAX_INSTRUCTIONS_BYTES } from '../../../shared/run.ts';
import { clip } from '../../../shared/text.ts';
import { contains, realPath } from '../../rules/real-paths.ts';
import { readText } from './files.ts';

const NAMES = ['CLAUDE.md', join('.claude', 'CLAUDE.md'), 'CLAUDE.local.md'];
const IMPORT = /(?<=^|\s)@(\S+\.md)\b/g;

/**
 * The instructions that the CLI leaves out along with a project's settings. A link or an import that leads out of the
 * project is skipped, since it could send any file of the user's to the model.
 */
export function projectInstructions(cwd: string): string {
  const folders = foldersFromRepository(cwd) ?? [cwd];
  const [root = cwd] = folders;
  const sections = new Map<string, string>();

  function add(path: string): void {
    const file = realPath(path);
    const text = file && contains(root, file) && !sections.has(file) && readText(file);
    if (!text) return;
    sections.set(file, `# Project instructions from ${path}\n\n${text.replace(/^\ufeff/, '')}`);
    for (const [, imported = ''] of text.matchAll(IMPORT)) add(resolve(dirname(path), imported));
  }

  for (const folder of folders) for (const name of NAMES) add(join(folder, name));
  if (sections.size === 0) for (const folder of folders) add(join(folder, 'AGENTS.md'));
  return clip([...sections.values()].join('\n\n'), MAX_INSTRUCTIONS_BYTES);
}

/** From the repository's root down to `folder`, or `null` outside a repository. */
function foldersFromRepository(folder: string): string[] | null {
  if (existsSync(join(folder, '.git'))) return [folder];
  const above = dirname(folder) === folder ? null : foldersFromRepository(dirname(folder));
  return above && [...above, folder];
}
