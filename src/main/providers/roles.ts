import { existsSync, readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { messageOf } from '../../shared/failure.ts';
import { resourcePath } from '../installation.ts';
import { parseFrontMatter } from './front-matter.ts';
import { readInstructions } from './instructions.ts';
import { type RoleHeader, readRoleHeader } from './role-header.ts';

export interface Role extends RoleHeader {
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
      .filter((file) => /^[^.].*\.md$/i.test(file))
      .map((file) => ({ name: parse(file).name, path: join(folder, file), source }));
  const files = [...filesIn(resourcePath('roles'), 'built-in'), ...filesIn(join(dataFolder, 'roles'), 'user')];
  return [...new Map(files.map((file) => [file.name, file])).values()];
}

export function readRole({ name, path }: RoleFile): Role {
  const text = readInstructions(path);
  try {
    const { header, body } = parseFrontMatter(text);
    return { name, ...readRoleHeader(header, body), instructions: body };
  } catch (error) {
    throw new Error(`The front matter of ${path} is wrong: ${messageOf(error)}`);
  }
}

export function roleWarnings({ name, ignored }: Role): string[] {
  return ignored.length > 0 ? [`In the role ${name}, these fields have no effect: ${ignored.join(', ')}.`] : [];
}

export function findRole(dataFolder: string, name: string | undefined): Role | undefined {
  const file = name === undefined ? undefined : roleFiles(dataFolder).find((each) => each.name === name);
  return file && readRole(file);
}
