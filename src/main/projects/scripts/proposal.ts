import { posix } from 'node:path';
import type { Commands, Proposal } from '../../../shared/project.ts';
import { type Files, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { CheckoutFiles } from '../git/checkout.ts';
import { INCLUDE_FILE } from '../worktrees/ready/included.ts';
import { readPackageScripts } from './package-file.ts';
import { PACKAGE_MANAGERS } from './package-managers.ts';

const LOCAL_SETTINGS = /^(?:\.env(?:\..+)?|\.dev\.vars|local\.properties|local\.settings\.json)$/;
const NO_TESTS = /no test specified/;

/** What a project with no configuration seems to need, from the files that it has. */
export async function propose({ git, root }: CheckoutFiles): Promise<Pick<Proposal, 'commands' | 'files'>> {
  const { files } = git.session.machine;
  const hasList = await files.kindOf(pathStyle(root).join(root, INCLUDE_FILE));
  const ignored = hasList
    ? []
    : await git.fields(['ls-files', '--others', '--ignored', '--exclude-standard', '--directory', '-z']);
  return {
    commands: await proposeCommands(files, root),
    files: ignored.filter((path) => !/\/$|\n/.test(path) && LOCAL_SETTINGS.test(posix.basename(path))),
  };
}

async function proposeCommands(files: Files, top: string): Promise<Commands> {
  const { join, basename } = pathStyle(top);
  const names = new Set((await files.glob(top, '*')).map((path) => basename(path)));
  const locked = PACKAGE_MANAGERS.filter(({ lock }) => names.has(lock));
  const node = locked.find(({ installed }) => installed?.manifest === 'package.json');
  const python = locked.find(({ name }) => name === 'uv' || name === 'poetry');
  const installs = locked.filter((each) => each === node || each.installed?.manifest !== 'package.json');
  const scripts = await readPackageScripts(files, top);
  const makefile = (await readText(files, join(top, 'Makefile'))) ?? '';
  const script = (name: string): string | false =>
    Object.hasOwn(scripts, name) &&
    !NO_TESTS.test(scripts[name] ?? '') &&
    `${node?.name ?? 'npm'} ${name === 'test' && node?.name !== 'bun' ? 'test' : `run ${name}`}`;
  const target = (name: string): string | false => new RegExp(`^${name}:`, 'm').test(makefile) && `make ${name}`;
  const first = (...choices: (string | false | undefined)[]): string | undefined => choices.find(Boolean) || undefined;
  const hasPytest = ['pytest.ini', 'conftest.py', 'tests'].some((name) => names.has(name));
  return {
    setup: first(
      installs.map(({ install }) => install).join(' && '),
      names.has('package.json') && 'npm install --no-package-lock',
    ),
    run: first(script('dev'), script('start'), target('dev'), target('run'), names.has('Cargo.toml') && 'cargo run'),
    check: first(
      script('test'),
      target('test'),
      target('check'),
      names.has('Cargo.toml') && 'cargo test',
      names.has('go.mod') && 'go test ./...',
      hasPytest && python && `${python.name} run pytest`,
      (names.has('pytest.ini') || names.has('conftest.py')) && 'pytest',
    ),
  };
}

/** Lines of `.worktreeinclude` that name just these files. */
export function includeLines(paths: string[]): string {
  return paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`).join('');
}
