import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeWorld } from '../../../../test/support/world.ts';
import { type Access, ASK_FIRST, READ_ONLY } from '../../../shared/access.ts';
import type { ApprovalRequest } from '../../../shared/approval.ts';
import type { Boundary } from '../../approvals/confinement/boundary.ts';
import { localFiles } from '../../machines/local-machine.ts';
import { HookGate } from './hook-gate.ts';

function useGate(access: Access) {
  const world = makeWorld();
  onTestFinished(() => world.dispose());
  const hookFolder = world.folder('hook');
  let asked: ApprovalRequest | undefined;
  const gate = new HookGate(
    {
      cwd: world.project,
      cli: { home: world.home, machine: { files: localFiles } },
      access: () => access,
      boundary: async () => ({ writable: [world.project], closed: [], hidden: [], git: null }) as unknown as Boundary,
      options: { access, plan: false, addDirs: [], slashCommands: false },
      emit() {},
      isPlanning: () => false,
      async ask(request) {
        if (request.confined) return { verdict: 'allow' };
        asked = request;
        return { verdict: 'deny' };
      },
    },
    hookFolder,
  );
  gate.conversationId = 'main';
  /** The card that the call raises, or else the verdict. */
  async function judge(name: string, args: object) {
    asked = undefined;
    const payload = { conversationId: 'main', stepIdx: 1, toolCall: { name, args } };
    const { decision } = await gate.decide(payload, new AbortController().signal);
    return asked ?? decision;
  }
  return { world, hookFolder, judge };
}

test('read-only denies everything that is not known to be harmless', async () => {
  const { world, judge } = useGate(READ_ONLY);
  for (const name of ['run_command', 'sed_file', 'run_workflow', 'call_mcp_tool', 'notebook_edit', 'a_new_tool']) {
    expect(await judge(name, { Path: 'a' }), name).toBe('deny');
  }
  expect(await judge('manage_task', { Action: 'send_input' })).toBe('deny');
  expect(await judge('invoke_subagent', { Subagents: [{}, { Workspace: 'branch' }] })).toBe('deny');
  expect(await judge('invoke_subagent', { Workspace: 'inherit' })).toBe('allow');
  expect(await judge('view_file', { AbsolutePath: join(world.project, 'a') })).toBe('allow');
  expect(await judge('read_file', { Path: join(world.outside, 'a') })).toMatchObject({ kind: 'tool' });
  const notes = join(world.home, '.gemini', 'antigravity-cli', 'brain');
  expect(await judge('write_file', { Path: join(notes, 'main', 'plan.md'), Content: '' })).toBe('allow');
  expect(await judge('write_file', { Path: join(notes, 'other', 'plan.md'), Content: '' })).toBe('deny');
});

test('unasked edits stay inside the workspace, and away from configuration and the hook', async () => {
  const { world, hookFolder, judge } = useGate({ sandbox: 'workspace-write', approvals: 'auto' });
  symlinkSync(world.outside, join(world.project, 'link'));
  const write = (Path: string, more = {}) => judge('write_file', { Path, Content: 'x', ...more });
  expect(await write('src/new.ts')).toBe('auto_approve');
  for (const path of ['../a', 'link/a', '.git/hooks/pre-commit', '.agents/hooks.json', '.husky/pre-commit']) {
    expect(await write(path), path).toMatchObject({ kind: 'edit' });
  }
  expect(await write('link/../a')).toMatchObject({ kind: 'tool' });
  expect(await write('~/a')).toMatchObject({ kind: 'tool' });
  expect(await write('a', { TargetFile: join(world.outside, 'a') })).toMatchObject({ kind: 'tool' });
  expect(await write(join(hookFolder, '.agents', 'hooks.json'))).toBe('deny');
  expect(await judge('run_command', { CommandLine: 'make' })).toMatchObject({
    outsideSandbox: true,
  });
  world.write(join(world.home, '.gemini', 'antigravity-cli', 'settings.json'), '{"toolPermission":"strict"}');
  expect(await write('src/new.ts')).toMatchObject({ kind: 'edit' });
});

test('shows an edit as a diff only where its result is certain', async () => {
  const { world, judge } = useGate(ASK_FIRST);
  const TargetFile = world.write(join(world.project, 'a'), 'one\ntwo\ntwo\nthree\n');
  const ReplacementChunks = [
    { TargetContent: 'one', ReplacementContent: '$&' },
    { TargetContent: 'three', ReplacementContent: '3' },
  ];
  expect(await judge('multi_replace_file_content', { TargetFile, ReplacementChunks })).toMatchObject({
    changes: [{ kind: 'update', diff: '@@ -1,4 +1,4 @@\n-one\n+$&\n two\n two\n-three\n+3' }],
  });
  expect(await judge('edit_file', { Path: TargetFile, Target: 'two', Replacement: '2' })).toMatchObject({
    kind: 'tool',
    input: expect.stringContaining('"Replacement": "2"'),
  });
});
