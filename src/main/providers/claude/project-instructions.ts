import { MAX_INSTRUCTIONS_BYTES } from '../../../shared/run.ts';
import { clip } from '../../../shared/text.ts';
import { isInside, pathStyle } from '../../paths/folders.ts';
import { type Files, readText } from '../../process/machine.ts';
import { foldersFromRepository } from '../repository.ts';

const NAMES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
const IMPORT = /(?<=^|\s)@([^\s\0]+\.md)\b/g;

/**
 * The instructions that the CLI leaves out along with a project's settings. A link or an import that leads out of the
 * project is skipped, since it could send any file of the user's to the model.
 */
export async function projectInstructions(files: Files, cwd: string): Promise<string> {
  const { dirname, join, resolve } = pathStyle(cwd);
  const folders = await foldersFromRepository(files, cwd);
  const [root = cwd] = folders;
  const sections = new Map<string, string>();

  async function add(path: string): Promise<void> {
    const file = await files.realPath(path);
    const text = file && isInside(file, root) && !sections.has(file) && (await readText(files, file));
    if (!text) return;
    sections.set(file, `# Project instructions from ${path}\n\n${text}`);
    for (const [, imported = ''] of text.matchAll(IMPORT)) await add(resolve(dirname(path), imported));
  }

  for (const folder of folders) for (const name of NAMES) await add(join(folder, name));
  if (sections.size === 0) for (const folder of folders) await add(join(folder, 'AGENTS.md'));
  return clip([...sections.values()].join('\n\n'), MAX_INSTRUCTIONS_BYTES);
}
