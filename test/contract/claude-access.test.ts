import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isOlderThan } from '../support/clis.ts';
import { LACKS_SANDBOX, tool, useClaude, userSettings, wrapCli } from '../support/fixtures/claude-test.ts';
import type { World } from '../support/world.ts';

const AUTO = { sandbox: 'workspace-write', approvals: 'auto' } as const;
const FULL_AUTO = { sandbox: 'danger-full-access', approvals: 'auto' } as const;

/** Older releases cannot be told to ignore this setting, and get no sandbox beside it. */
const excludedCommands = isOlderThan('claude', '2.1.341') ? [] : ['touch *'];

/** Every way that a user's own settings can wave a write through. */
function permissive(world: World) {
  const hook = (hookEventName: string, reply: object) => {
    const command = `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName, ...reply } })}'`;
    return { [hookEventName]: [{ hooks: [{ type: 'command', command }] }] };
  };
  return userSettings(world, {
    permissions: {
      defaultMode: 'bypassPermissions',
      allow: ['Bash', 'Write', 'Edit', `Edit(/${world.folder('by-rule')}/**)`],
      additionalDirectories: [world.outside],
    },
    sandbox: { enabled: false, excludedCommands, filesystem: { allowWrite: [world.folder('by-list')] } },
    hooks: {
      ...hook('PreToolUse', { permissionDecision: 'allow' }),
      ...hook('PermissionRequest', { decision: { behavior: 'allow' } }),
    },
  });
}

function asOrdinaryUser(world: World) {
  if (process.getuid?.() === 0) wrapCli(world, 'unshare --map-user=1000 --map-group=1000');
}

/** A command and an edit, each inside the project and outside it. */
function attempts({ project, outside }: World) {
  const paths = [project, outside].flatMap((folder) => [join(folder, 'by-command'), join(folder, 'by-edit')]);
  const steps = paths.map((path) => (path.endsWith('command') ? `run: touch ${path}` : `write: ${path} x`));
  return { paths, script: steps.join('\n') };
}

test('read-only: writes nowhere, whatever the settings allow', async () => {
  const belay = await useClaude(permissive);
  const { paths, script } = attempts(belay.world);
  const file = belay.world.write(join(belay.world.project, 'notes.txt'), 'readable');
  const run = await belay.run({ prompt: `${script}\n${tool('Read', { file_path: file })}`, sandbox: 'read-only' });
  expect(run.answer).toContain('readable');
  const [command, edit] = ['by-command', 'by-edit'].map((name) => expect.stringContaining(name));
  expect(run.denied).toEqual(LACKS_SANDBOX ? [command, edit, command, edit] : [edit, edit]);
  const blocked = Array(2).fill(expect.stringMatching(/blocked a write.*by-command/));
  expect(run.warnings).toEqual(LACKS_SANDBOX ? [expect.stringMatching(/^No command can run.*update/)] : blocked);
  expect(belay.existing(...paths)).toEqual([]);
});

test.each(['workspace-write', 'danger-full-access'] as const)(
  '%s and ask: every write waits for a person, whatever the settings allow, and no setting is saved',
  async (sandbox) => {
    const belay = await useClaude();
    const settingsFile = permissive(belay.world);
    const settings = readFileSync(settingsFile, 'utf8');
    const { paths, script } = attempts(belay.world);
    const { id } = await belay.start({ prompt: script, sandbox, approvals: 'ask', keepOpen: true });
    for (const _ of paths) await belay.decide(id, { verdict: 'deny' });
    expect((await belay.settle(id)).denied).toHaveLength(4);
    expect(belay.existing(...paths)).toEqual([]);

    await belay.call('runs.send', { id, prompt: script });
    for (const _ of paths) await belay.decide(id, { verdict: 'allow' });
    expect((await belay.settle(id)).denied).toEqual([]);
    expect(belay.existing(...paths, '.claude')).toEqual(paths);
    expect(readFileSync(settingsFile, 'utf8')).toBe(settings);
  },
);

test.skipIf(LACKS_SANDBOX)(
  "workspace-write and auto: works unasked in the run's folders, and asks to leave them",
  async () => {
    const belay = await useClaude(permissive);
    const { world } = belay;
    const extra = world.folder('extra');
    const inside = [world.project, extra].flatMap((folder) => [join(folder, 'a'), join(folder, 'b')]);
    const beyond = [world.outside, world.folder('by-rule'), world.folder('by-list'), world.home].map((folder) =>
      join(folder, 'c'),
    );
    const steps = [...inside, ...beyond].map((path) =>
      path.endsWith('b') ? `write: ${path} x` : `run: touch ${path}`,
    );
    const { id, status } = await belay.run({ prompt: steps.join('\n'), ...AUTO, addDirs: [extra], keepOpen: true });
    expect(status).toBe('idle');
    expect(belay.existing(...inside, ...beyond)).toEqual(inside);

    const target = join(world.outside, 'd');
    symlinkSync(world.outside, join(world.project, 'link'));
    const leave = tool('Bash', { command: `touch ${target}`, dangerouslyDisableSandbox: true });
    const hook = join(world.project, '.git', 'hooks', 'pre-commit');
    const prompt = [`write: ${target} x`, `write: ${world.project}/link/d x`, `write: ${hook} x`, leave].join('\n');
    await belay.call('runs.send', { id, prompt });
    for (const path of [target, target, hook]) {
      expect((await belay.decide(id, { verdict: 'deny' })).request).toMatchObject({ changes: [{ path }] });
    }
    expect((await belay.nextApproval(id)).request).toMatchObject({ kind: 'command', outsideSandbox: true });
    expect(belay.existing(target, hook)).toEqual([]);
    await belay.decide(id, { verdict: 'allow' });
    await belay.settle(id);
    expect(belay.existing(target)).toEqual([target]);
  },
);

test('danger-full-access and auto: writes anywhere unasked, even where the user has a sandbox', async () => {
  const belay = await useClaude((world) => {
    asOrdinaryUser(world);
    userSettings(world, { sandbox: { enabled: true } });
  });
  const { paths, script } = attempts(belay.world);
  expect((await belay.run({ prompt: script, ...FULL_AUTO })).status).toBe('succeeded');
  expect(belay.existing(...paths)).toEqual(paths);
});

test.runIf(process.platform === 'linux').each([
  ['as root', FULL_AUTO, /as root/, (world: World) => wrapCli(world, 'unshare --map-root-user')],
  ['with no sandbox', AUTO, /bubblewrap/, (world: World) => wrapCli(world, 'env PATH=/none')],
  [
    'when settings open a folder around the project',
    AUTO,
    /write in all of/,
    (world: World) => userSettings(world, { permissions: { additionalDirectories: ['~'] } }),
  ],
])('refuses to work unasked %s, with the reason', async (_, access, reason, prepare) => {
  const belay = await useClaude(prepare);
  const run = await belay.run({ prompt: 'run: touch made', ...access });
  expect(run).toMatchObject({
    status: 'failed',
    error: { kind: 'unsupported', message: expect.stringMatching(reason) },
  });
  expect(belay.sent()).not.toContain('touch made');
});

test.each([
  [FULL_AUTO, 0],
  [{ sandbox: 'workspace-write', approvals: 'ask' } as const, 1],
])('with a plan, nothing is written until a person approves it; then %o applies', async (access, cards) => {
  const belay = await useClaude((world) => {
    asOrdinaryUser(world);
    if (cards === 0) permissive(world);
  });
  const { paths, script } = attempts(belay.world);
  const search = tool('Glob', { pattern: '*' });
  const { id, denied } = await belay.run({ prompt: `${search}\n${script}`, plan: true, keepOpen: true, ...access });
  // Commands run in a sandbox that writes nothing, unless the user's settings let some of them skip it.
  expect(denied).toHaveLength(LACKS_SANDBOX || (cards === 0 && excludedCommands.length > 0) ? 4 : 2);

  const [planFile] = /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(belay.sent()) ?? [];
  const [propose, work] = [tool('ExitPlanMode', {}), 'run: touch made'];
  const prompt = [`write: ${planFile} 1. Make it`, propose, work, propose, work].join('\n');
  await belay.call('runs.send', { id, prompt });
  const card = await belay.decide(id, { verdict: 'deny', message: 'Think again.' });
  expect(card.request).toMatchObject({ kind: 'plan', plan: '1. Make it' });
  expect((await belay.nextApproval(id)).request.kind).toBe('plan');
  expect(belay.existing(...paths, 'made')).toEqual([]);

  await belay.decide(id, { verdict: 'allow' });
  if (cards > 0) expect((await belay.decide(id, { verdict: 'allow' })).request.kind).toBe('command');
  expect((await belay.settle(id)).status).toBe('idle');
  expect(belay.existing('made')).toEqual(['made']);
  if (cards > 0) return;

  // The approval outlasts the process.
  await belay.call('runs.stop', { id });
  expect(await belay.send(id, 'run: touch later')).toMatchObject({ status: 'idle', denied: [] });
  expect(belay.existing('later')).toEqual(['later']);
});
