import { MAX_INSTRUCTIONS_BYTES } from '../../shared/run.ts';
import { clip } from '../../shared/text.ts';
import { type Files, readText } from '../machines/machine.ts';
import { isInside, pathStyle } from '../machines/paths/folders.ts';
import type { SessionContext } from './provider.ts';
import { foldersOfProject, type ProjectPlace } from './repository.ts';

const IMPORT = /(?<=^|\s)@([^\s\0]+\.md)\b/g;

/**
 * The instructions that a CLI leaves out along with a project's settings: the files of the first of `choices` that has
 * any. A link or an import that leads out of the project is skipped, since it could send any file to the model.
 */
export async function projectInstructions(files: Files, place: ProjectPlace, ...choices: string[][]): Promise<string> {
  const { cwd } = place;
  const { dirname, join, resolve } = pathStyle(cwd);
  const folders = await foldersOfProject(files, place);
  const [root = cwd] = folders;
  const sections = new Map<string, string>();

  async function add(path: string): Promise<void> {
    const file = await files.realPath(path);
    const text = file && isInside(file, root) && !sections.has(file) && (await readText(files, file));
    if (!text) return;
    sections.set(file, `# Project instructions from ${path}\n\n${text}`);
    for (const [, imported = ''] of text.matchAll(IMPORT)) await add(resolve(dirname(path), imported));
  }

  for (const names of choices) {
    if (sections.size === 0) for (const folder of folders) for (const name of names) await add(join(folder, name));
  }
  return clip([...sections.values()].join('\n\n'), MAX_INSTRUCTIONS_BYTES);
}

/** In an untrusted folder, puts the project's instructions before the run's own. */
export async function withProjectInstructions(
  context: SessionContext,
  ...choices: string[][]
): Promise<SessionContext> {
  if (context.trusted) return context;
  const { cli, cwd } = context;
  const project = await projectInstructions(cli.machine.files, { cwd, home: cli.home }, ...choices);
  return { ...context, instructions: [project, context.instructions].filter(Boolean).join('\n\n') || null };
}
