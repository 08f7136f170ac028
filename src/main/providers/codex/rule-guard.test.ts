import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import { localFiles } from '../../machines/local-machine.ts';
import type { Cli } from '../../machines/process/cli.ts';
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
  const cli = { env: world.env, home: world.home, machine: { files: localFiles } } as Cli;
  expect(await hasSavedRules({ cli, cwd: world.project, trusted })).toBe(trusted);
});

test('the hook changes the command, and blocks it if that fails', async () => {
  const { command: hook } = await prepare('darwin');
  const run = (call: object) => spawnSync(hook, { shell: true, input: JSON.stringify(call), encoding: 'utf8' });
  const pieces = fc.constantFrom('git push', '"', '\\', '\n', '&', '/', '\\1', '你好', '"tool_input":{"command":"x"}');
  fc.assert(
    fc.property(fc.string({ unit: pieces }), (command) => {
      const { stdout } = run({ cwd: command, tool_input: { command }, tool_use_id: command });
      expect(JSON.parse(stdout).hookSpecificOutput.updatedInput).toEqual({ command: `:; ${command}` });
    }),
    { numRuns: 30 },
  );
  expect(run({ tool_input: { cmd: 'git push' } }).status).toBe(2);
});

test('Windows gets a batch file and a PowerShell command', async () => {
  const { guard, command, scratch } = await prepare('win32');
  expect(command).toBe(`cmd /d /c "${join(scratch, 'rule-guard.cmd')}"`);
  expect(guard.prefix).toBe('Out-Null; ');
});
