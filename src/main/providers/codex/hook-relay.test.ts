import { execFile } from 'node:child_process';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import type { Connection } from './connection.ts';
import { HookRelay, writeHook } from './hook-relay.ts';

/** Codex's file methods, on this computer. */
const connection = {
  read: async (method: string, { path }: { path: string }) =>
    method === 'fs/readFile'
      ? { dataBase64: await readFile(path, 'base64') }
      : { entries: (await readdir(path)).map((fileName) => ({ fileName })) },
  request: (_: string, { path, dataBase64 }: { path: string; dataBase64: string }) =>
    writeFile(path, dataBase64, 'base64'),
} as unknown as Connection;

test.each(['darwin', 'win32'] as const)('%s: calls at once each get their own answer, whole', async (platform) => {
  const world = useWorld();
  const scratch = world.folder("it's a folder");
  const { args, folder } = await writeHook(async (name, text) => world.write(join(scratch, name), text), platform);
  const config = parse(args[3] ?? '') as { hooks?: { PreToolUse: [{ hooks: [{ command: string }] }] } };
  const command = config.hooks?.PreToolUse[0].hooks[0].command ?? '';
  if (platform === 'win32') expect(command).toBe(`cmd /d /c "${join(scratch, 'hook.cmd')}"`);
  const relay = new HookRelay(connection, folder, async ({ tool_input }) => ({ command: `:; ${tool_input.command}` }));

  async function call(id: string, tool_input: object) {
    const run = { id, source: 'sessionFlags', status: 'running' };
    relay.onNotification('hook/started', { run });
    const [program, ...words] =
      platform === 'win32' ? [process.execPath, join(scratch, 'hook.cjs')] : ['sh', '-c', command];
    const hook = promisify(execFile)(program ?? '', words);
    hook.child.stdin
      ?.on('error', () => {})
      .end(JSON.stringify({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_use_id: id, tool_input }));
    const { stdout } = await hook;
    relay.onNotification('hook/completed', { run });
    return JSON.parse(stdout);
  }

  const commands = ['git push', ' "a" \\n\\ %s\n$(b) 你好 ', 'x'.repeat(100_000)];
  const answers = await Promise.all(commands.map((text, index) => call(`call:${index}`, { command: text })));
  expect(answers.map((each) => each.hookSpecificOutput.updatedInput.command)).toEqual(
    commands.map((text) => `:; ${text}`),
  );
  expect(await call('garbled', { cmd: 'git push' })).toMatchObject({ decision: 'block' });
  expect(await readdir(folder)).toEqual(['.keep']);
});
