import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../shared/failure.ts';
import { resourcePath } from '../installation.ts';
import { parseFrontMatter } from './front-matter.ts';
import { readInstructions } from './instructions.ts';

const Header = z.object({
  description: z.string().default(''),
  sandbox: z.enum(['read-only', 'workspace-write']).optional(),
});

export interface Role extends z.infer<typeof Header> {
  name: string;
  instructions: string;
}

export interface RoleFile {
  name: string;
  path: string;
  source: 'built-in' | 'user';
}

/** A user's file in `roles/` of the data folder replaces a built-in role of the same name. */
export function roleFiles(dataFolder: string): RoleFile[] {
  const filesIn = (folder: string, source: RoleFile['source']): RoleFile[] =>
    (existsSync(folder) ? readdirSync(folder) : [])
      .filter((file) => /^[^.].*\.md$/.test(file))
      .map((file) => ({ name: basename(file, '.md'), path: join(folder, file), source }));
  const files = [...filesIn(resourcePath('roles'), 'built-in'), ...filesIn(join(dataFolder, 'roles'), 'user')];
  return [...new Map(files.map((file) => [file.name, file])).values()];
}

export function readRole({ name, path }: RoleFile): Role {
  const text = readInstructions(path);
  try {
    const { header, body } = parseFrontMatter(text);
    return { name, ...Header.parse(header), instructions: body };
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Error(`The front matter of ${path} is wrong: ${problem}`);
  }
}

export function findRole(dataFolder: string, name: string | undefined): Role | undefined {
  const file = name === undefined ? undefined : roleFiles(dataFolder).find((each) => each.name === name);
  return file && readRole(file);
}
