import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeWorld } from '../../../test/support/world.ts';
import { localFiles } from '../machines/local-machine.ts';
import { readProjectDocs } from './codex/instructions.ts';
import { projectInstructions } from './project-instructions.ts';

test("gathers a repository's instructions and their imports, once each, and nothing from outside it", async () => {
  const { home, project, outside, folder, write, dispose } = makeWorld();
  onTestFinished(dispose);
  folder('home', 'project', '.git');
  const secret = write(join(outside, 'CLAUDE.md'), 'secret');
  write(join(project, 'CLAUDE.md'), `\ufeffROOT\r\n@AGENTS.md\r\n@${secret} @../../outside/CLAUDE.md`);
  write(join(project, 'AGENTS.md'), 'IMPORTED @CLAUDE.md');
  write(join(project, 'app', 'CLAUDE.md'), 'NESTED');
  symlinkSync(outside, join(project, '.claude'));

  const text = await projectInstructions(localFiles, { cwd: join(project, 'app'), home }, [
    'CLAUDE.md',
    '.claude/CLAUDE.md',
  ]);
  expect(text.match(/ROOT|IMPORTED|NESTED|secret|\ufeff/g)).toEqual(['ROOT', 'IMPORTED', 'NESTED']);
});

test('a repository of dotfiles does not open the home to the links of a folder in it', async () => {
  const { home, project, write, dispose } = makeWorld();
  onTestFinished(dispose);
  write(join(home, '.git', 'HEAD'), 'ref: refs/heads/main\n');
  symlinkSync(write(join(home, '.ssh', 'key'), 'secret'), join(project, 'AGENTS.md'));
  write(join(project, 'CLAUDE.md'), 'OWN');

  const place = { cwd: project, home };
  const text = await projectInstructions(localFiles, place, ['AGENTS.md', 'CLAUDE.md']);
  expect(text.match(/OWN|secret/g)).toEqual(['OWN']);
  expect(await readProjectDocs(localFiles, place, {})).toEqual([]);
});
