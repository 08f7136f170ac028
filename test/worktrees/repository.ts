import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../support/world.ts';

// Imports no test runner, so that Playwright can use it too.

export const TEN_LINES = Array.from({ length: 10 }, (_, index) => `line ${index + 1}\n`).join('');

/** Makes the world's project a repository. Git has no identity there, except in these calls. */
export function makeRepository(world: World, files: Record<string, string> = { 'a.txt': TEN_LINES }) {
  const identity = ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.com'];
  const git = (...args: string[]) =>
    execFileSync('git', [...identity, ...args], { cwd: world.project, env: world.env, encoding: 'utf8' }).trimEnd();
  const write = (path: string, text: string) => world.write(join(world.project, path), text);
  const read = (path: string) => readFileSync(join(world.project, path), 'utf8');
  git('init', '--quiet', '--initial-branch=main');
  for (const [path, text] of Object.entries(files)) write(path, text);
  if (Object.keys(files).length > 0) {
    git('add', '.');
    git('commit', '--quiet', '--message=Start');
  }
  const branches = () => git('branch', '--format=%(refname:short)').split('\n');
  return { git, write, read, branches };
}

/** For an agent's command. */
export const COMMIT = 'git add -A; git -c user.name=A -c user.email=a@b commit -qm own';

/** Commits a submodule with the files `one.c` and `two.c` to the world's project. */
export function addSubmodule(world: World, path: string) {
  const origin = world.folder('origin');
  const { git } = makeRepository({ ...world, project: origin }, { 'one.c': 'one\n', 'two.c': 'two\n' });
  git('-C', world.project, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', origin, path);
  git('-C', world.project, 'commit', '--quiet', '--message=Add a submodule');
}
