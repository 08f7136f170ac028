import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import type { Cli } from '../../process/cli.ts';
import { hasSavedRules, prepareRuleGuard } from './rule-guard.ts';

async function prepare(platform: NodeJS.Platform) {
  const world = useWorld();
  const scratch = world.folder("it's a folder");
  const writeScratchFile = async (name: string, content: string) => world.write(join(scratch, name), content);
  const guard = await prepareRuleGuard({ writeScratchFile }, platform);
  const config = parse(guard.args[1] ?? '') as { hooks?: { PreToolUse: [{ hooks: [{ command: string }] }] } };
  return { guard, scratch, command: config.hooks?.PreToolUse[0].hooks[0].command ?? '' };
}

test.each([true, false])("a project's rules count only if it is trusted: %s", async (trusted) => {
  const world = useWorld();
  world.write(join(world.project, '.codex/rules/a.rules'), 'prefix_rule(pattern=["git"])');
  const cli = { env: world.env, home: world.home } as Cli;
  expect(await hasSavedRules({ cli, cwd: world.project, trusted })).toBe(trusted);
});

test('the hook changes the command, and blocks it if that fails', async () => {
  const { command, scratch } = await prepare('darwin');
  const input = JSON.stringify({ tool_input: { command: 'git push' } });
  const run = () => spawnSync(command, { shell: true, input, encoding: 'utf8' });
  expect(JSON.parse(run().stdout).hookSpecificOutput.updatedInput).toEqual({ command: ':; git push' });
  rmSync(join(scratch, 'rule-guard.cjs'));
  expect(run().status).toBe(2);
});

test('Windows gets a batch file and a PowerShell command', async () => {
  const { guard, command, scratch } = await prepare('win32');
  expect(command).toBe(`cmd /d /c "${join(scratch, 'rule-guard.cmd')}"`);
  expect(guard.prefix).toBe('Out-Null; ');
});
