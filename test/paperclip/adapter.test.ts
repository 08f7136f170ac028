import { globSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { dial } from '../../src/client/address.ts';
import { callsOver } from '../../src/client/connection.ts';
import { BELAY, belay, mcpClient, quitOnDispose } from '../support/belay.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { startTestHost, useFixture, useWorld } from '../support/host.ts';
import { leftOnTarget, setTargets, splitWorld, startSshd } from '../targets/far-side.ts';
import { API_URL, installAdapter, TOKEN } from './support.ts';

const UNASKED = { sandbox: 'workspace-write', approvals: 'auto' };
const SHOP_TOKEN = 'made-up-shop-0815';

function filesHolding(folder: string, text: string) {
  return globSync(['**/*', '.*/**/*'], { cwd: folder })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text));
}

async function usePuppet(settings?: object) {
  const world = useWorld();
  installPuppet(world, settings);
  const host = await startTestHost(world, []);
  const paperclip = await installAdapter(world);
  const wake: typeof paperclip.wake = (script, config, rest) =>
    paperclip.wake(script, { provider: PUPPET, ...config }, rest);
  return { world, ...host, ...paperclip, wake };
}

describe.each([codexFixture, claudeFixture])('$name', (fixture) => {
  test('resumes across heartbeats, each with an identity of its own that is never stored', async () => {
    const { world, model, call, decide } = await useFixture(fixture);
    const { wake } = await installAdapter(world);
    const env = { PAPERCLIP_API_KEY: 'from-config', OTHER: 'x', SHOP_TOKEN };
    const config = { provider: fixture.provider.id, env };
    const names = '$PAPERCLIP_API_KEY $PAPERCLIP_RUN_ID $PAPERCLIP_API_URL $PAPERCLIP_TASK_ID [$OTHER] $SHOP_TOKEN';

    const first = wake(`run: echo "${names}" | tee seen; exit`, config, {
      authToken: TOKEN,
      context: { taskId: 'task-1' },
    });
    await expect.poll(() => first.said('system')).toMatch(/Waiting for approval 1 in Belay.*tee seen/);
    expect((await call('host.status')).clients).toEqual(['Paperclip']);
    await decide(1, { verdict: 'allow' });
    const { sessionParams, ...result } = await first;
    expect(result).toMatchObject({ exitCode: 0, usageBasis: 'per_run' });
    expect(readFileSync(join(world.project, 'seen'), 'utf8')).toBe(
      `${TOKEN} heartbeat-1 ${API_URL} task-1 [] ${SHOP_TOKEN}\n`,
    );
    expect(first.said('stderr')).toContain('does not get OTHER.');
    expect(first.entries).toContainEqual(expect.objectContaining({ kind: 'tool_call', name: 'shell', ts: 'now' }));
    expect(first.entries.find(({ kind }) => kind === 'tool_result')).toMatchObject({
      content: expect.stringContaining('heartbeat-1'),
      isError: false,
    });
    expect(JSON.stringify([first.entries, result, sessionParams])).not.toContain(TOKEN);
    expect(filesHolding(world.dataFolder, 'heartbeat-1')).not.toEqual([]);
    for (const secret of [TOKEN, SHOP_TOKEN]) expect(filesHolding(world.dataFolder, secret)).toEqual([]);
    expect(await call('runs.get', { id: 1 })).toMatchObject({ startedBy: 'Paperclip', name: 'paperclip:Ada' });

    const unprinted = `${TOKEN}-second`;
    const second = wake('say: Again, {{agent.name}}', config, { after: sessionParams, authToken: unprinted });
    const { usage, ...again } = await second;
    expect(again).toMatchObject({ exitCode: 0, summary: expect.stringMatching(/^Again, Ada/), sessionParams });
    expect(second.said('assistant')).toBe(again.summary);
    expect(JSON.stringify(model.requests.at(-1)?.body)).toContain('tee seen');
    expect(usage?.cachedInputTokens).toBeGreaterThan(0);
    expect((usage?.inputTokens ?? 0) + (usage?.cachedInputTokens ?? 0)).toBe(fixture.tokensPerReply.inputTokens);
    expect(again.costUsd).toBe((await call('runs.get', { id: 2 })).usage.costUsd);
    expect(filesHolding(world.root, unprinted)).toEqual([]);
  });
});

test('Codex: drops a conversation that cannot go on, plans, and reports quota and sign-out', async () => {
  const { world, model, call, nextApproval } = await useFixture(codexFixture);
  const { adapter, wake, check } = await installAdapter(world);
  expect(await check({ provider: 'codex', cwd: world.project })).toMatchObject({ status: 'pass' });
  expect((await adapter.listModels?.())?.[0]?.label).toContain('(Codex)');

  const instructionsFilePath = world.write(join(world.outside, 'AGENTS.md'), 'Mind the gap.');
  const first = await wake('say: one', { instructionsFilePath, effort: 'low', model: 'auto', timeoutSec: '' });
  expect(first).toMatchObject({ exitCode: 0, costUsd: null });
  expect(JSON.stringify(model.requests.at(-1)?.body)).toMatch(/Mind the gap/);
  expect(model.requests.at(-1)?.body?.reasoning?.effort).toBe('low');

  const context = { paperclipWorkspace: { cwd: world.folder('other'), source: 'project_primary' } };
  const moved = wake('say: two', {}, { after: first.sessionParams, context });
  expect((await moved).sessionParams).toMatchObject({ folder: world.folder('other') });
  expect(moved.said('system')).toContain('The workspace has changed');
  expect(JSON.stringify(model.requests.at(-1)?.body)).not.toContain('say: one');

  rmSync(join(world.home, '.codex', 'sessions'), { recursive: true });
  const asked = model.requests.length;
  const expired = await wake('say: three', {}, { after: first.sessionParams });
  expect(expired).toMatchObject({ exitCode: 1, errorCode: 'belay_conversation', clearSession: true });
  expect(expired.executionRecovery).toBeUndefined();
  expect(model.requests).toHaveLength(asked);

  const planning = wake('plan: First measure', {}, { context: { paperclipIssue: { workMode: 'planning' } } });
  await expect.poll(() => planning.said('system')).toContain('Waiting for approval');
  expect((await nextApproval(4)).request.kind).toBe('plan');
  expect(planning.said('assistant')).toContain('First measure');
  await call('runs.stop', { id: 4 });
  expect(await planning).toMatchObject({ exitCode: 1, errorCode: 'belay_cancelled' });

  expect(await wake('fail: 429')).toMatchObject({
    exitCode: 1,
    errorCode: 'belay_quota',
    errorFamily: 'provider_quota',
  });
  expect(await wake('fail: 401')).toMatchObject({ exitCode: 1, errorCode: 'belay_signed_out' });
});

test('without a provider, the model decides, and nothing is guessed', async () => {
  const world = useWorld();
  await Promise.all([codexFixture.install(world), claudeFixture.install(world)]);
  await startTestHost(world, [codexFixture.provider, claudeFixture.provider]);
  const { wake } = await installAdapter(world);
  expect(await wake('say: hi', { provider: '', model: 'haiku' })).toMatchObject({ exitCode: 0, provider: 'claude' });
  for (const model of ['auto', 'unheard-of']) {
    expect((await wake('say: no', { provider: '', model })).errorMessage).toContain('one of: codex, claude');
  }
});

test.runIf(process.platform === 'linux')("Paperclip's SSH execution target is served by Belay's own", async () => {
  const world = useWorld();
  const model = await codexFixture.install(world);
  const side = splitWorld(world);
  const { target, relay } = await startSshd(side);
  setTargets(world, { far: target, box: { command: side.bubblewrap }, pool: ['far', 'box'] });
  const { decide } = await startTestHost(world, [codexFixture.provider]);
  const { wake, check } = await installAdapter(world);
  const remoteCwd = side.onlyThere;
  const login = { host: '127.0.0.1', port: relay.port, username: 'tester', privateKey: null, knownHosts: null };
  const spec = { ...login, remoteCwd, remoteWorkspacePath: remoteCwd, strictHostKeyChecking: true };
  const executionTarget = { kind: 'remote', transport: 'ssh', remoteCwd, spec } as const;
  // The far side sees other files in this folder, so it cannot read this one.
  const config = { instructionsFilePath: world.write(join(side.onlyThere, 'AGENTS.md'), 'Mind the gap.') };

  const { status, checks } = await check({ target: 'pool', cwd: remoteCwd });
  expect(checks.map(({ message }) => message).join()).toMatch(/on far is signed in.*on box is signed in/);
  expect(status).toBe('pass');

  const first = wake('run: echo $PAPERCLIP_API_KEY >seen; exit', config, { executionTarget, authToken: TOKEN });
  await expect.poll(() => first.said('system')).toContain('Waiting for approval');
  await decide(1, { verdict: 'allow' });
  const { sessionParams, exitCode } = await first;
  expect([exitCode, sessionParams?.target]).toEqual([0, 'far']);
  expect(JSON.stringify(model.requests[0]?.body)).toContain('Mind the gap.');
  expect(filesHolding(world.root, TOKEN)).toEqual([join(side.itsFiles, 'seen')]);

  // The same folder, spelled another way.
  const second = await wake('say: again', config, {
    executionTarget: { ...executionTarget, remoteCwd: `${remoteCwd}/` },
    after: sessionParams,
  });
  expect(second).toMatchObject({ exitCode: 0, sessionParams });
  expect(JSON.stringify(model.requests.at(-1)?.body)).toContain('>seen');

  const cancel = new AbortController();
  const moved = wake('slow: 600', { target: 'box', cwd: remoteCwd }, { after: sessionParams, signal: cancel.signal });
  await expect.poll(() => moved.said('assistant')).not.toBe('');
  cancel.abort();
  expect(await moved).toMatchObject({ errorCode: 'belay_cancelled', sessionParams: { target: 'box' } });
  expect(moved.said('system')).toContain('The target has changed');
  expect(leftOnTarget(world).filter((line) => line.includes('codex'))).toEqual([]);
});

test('cancels before a run, in the queue, at work, and after its answer', async () => {
  const { wake, call } = await usePuppet();
  const acknowledged = { exitCode: 1, resultJson: { executionCancellation: { state: 'acknowledged' } } };
  const [early, working, queued] = [new AbortController(), new AbortController(), new AbortController()];

  const never = await wake('say: no', {}, { signal: early.signal, onCancellationReady: async () => early.abort() });
  expect(never).toMatchObject({ ...acknowledged, executionRecovery: { providerWorkStarted: false } });
  expect((await call('runs.list', {})).total).toBe(0);

  const first = wake('say: busy\nsay: still\nhang:', {}, { signal: working.signal });
  await expect.poll(() => first.said('assistant')).toContain('busy');
  const second = wake('say: no', {}, { signal: queued.signal });
  await expect.poll(() => second.said('system')).toContain('It is queued');
  queued.abort();
  expect(await second).toMatchObject(acknowledged);
  working.abort();
  expect(await first).toMatchObject({ ...acknowledged, clearSession: false });
  expect(first.said('assistant')).toBe('busy\n\nstill');
  expect((await call('runs.list', {})).runs.map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);

  // The answer is in, and the CLI is using a grace that would outlast the test.
  const late = new AbortController();
  const done = wake('stubborn:\nsay: done', { graceSec: 600 }, { signal: late.signal });
  await expect.poll(() => call('runs.get', { id: 3 })).toMatchObject({ status: 'succeeded' });
  late.abort();
  expect(await done).toMatchObject({ ...acknowledged, exitCode: 0 });
});

test('obeys its own ceiling, and tells the truth about denials, timeouts and a log that breaks', async () => {
  const { wake, check, call, decide, world } = await usePuppet({
    clientCeilings: { Paperclip: { ...UNASKED, sandbox: 'read-only' } },
  });
  expect((await check({ provider: PUPPET })).checks.at(-1)).toMatchObject({
    level: 'warn',
    hint: expect.stringContaining('"Paperclip": {"sandbox":"workspace-write","approvals":"ask"}'),
  });
  const wider = wake('say: hello');
  await expect.poll(() => wider.said('system')).toContain('Waiting for approval');
  const socket = await dial(world.dataFolder, { kind: 'paperclip' });
  if (!socket) throw new Error('No host');
  const itself = callsOver(socket).call;
  await expect(itself('approvals.decide', { id: 1, decision: { verdict: 'allow' } })).rejects.toThrow(
    'A person decides',
  );
  const request = { provider: PUPPET, prompt: 'say: no', cwd: world.project };
  await expect(itself('runs.start', { ...request, identity: { PATH: '/x' } })).rejects.toThrow('PAPERCLIP_*');
  await decide(1, { verdict: 'deny' });
  expect(await wider).toMatchObject({ exitCode: 1, timedOut: false, errorCode: 'belay_blocked' });

  await call('settings.update', { clientCeilings: {} });
  expect(await wake('hang:', { timeoutSec: 0.2 })).toMatchObject({ exitCode: 1, timedOut: true });
  const unlogged = await wake('hang:', {}, { onLog: () => Promise.reject(new Error('Disk full')) });
  expect(unlogged).toMatchObject({ exitCode: 1, errorMessage: expect.stringContaining('Disk full') });
  expect(await call('runs.get', { id: 3 })).toMatchObject({ status: 'cancelled' });
  // With the default from Settings this would outlast the test.
  await call('settings.update', { graceSec: 600 });
  expect(await wake('stubborn:\nraw: a banner\nsay: done', { graceSec: 0 })).toMatchObject({
    exitCode: 0,
    resultJson: { belay: { warnings: expect.arrayContaining([expect.stringContaining('a banner')]) } },
  });
});

test('the identity ends with its run, and is out of reach of MCP', async () => {
  const { wake, send, world } = await usePuppet();
  const print = 'exec: echo "[$PAPERCLIP_AGENT_ID]"';
  expect((await wake(print)).summary).toBe('[agent-1]');
  expect((await send(1, print)).answer).toBe('[]');
  const { client } = await mcpClient(world);
  expect(JSON.stringify(await client.listTools())).not.toMatch(/identity|PAPERCLIP/);
});

test("of an agent's variables, this computer takes credentials and what passEnv lists", async () => {
  const { wake, check, call, world } = await usePuppet({ passEnv: ['APP_*'] });
  const own = { APP_STAGE: 'staging', SHOP_KEY: 'k', NODE_OPTIONS: '--version', BELAY_WINDOW_KEY: 'x' };
  const added = { GH_TOKEN: 'of-the-server', GIT_CONFIG_GLOBAL: '/dev/null' };
  const agent = { id: 'a', companyId: 'c', name: 'Ada', adapterType: 'belay', adapterConfig: { env: own } };
  const print = 'exec: echo "$APP_STAGE $SHOP_KEY [$NODE_OPTIONS$BELAY_WINDOW_KEY$GH_TOKEN$GIT_CONFIG_GLOBAL]"';
  const heartbeat = wake(print, { env: { ...own, ...added } }, { agent });
  expect((await heartbeat).summary).toBe('staging k []');
  const withheld = expect.stringContaining('does not get NODE_OPTIONS, BELAY_WINDOW_KEY.');
  expect(heartbeat.said('stderr')).toEqual(withheld);
  const { checks } = await check({ provider: PUPPET, env: own });
  expect(checks).toContainEqual(expect.objectContaining({ level: 'warn', message: withheld }));

  const request = { provider: PUPPET, prompt: print, cwd: world.project, identity: own };
  await expect(call('runs.start', request)).rejects.toThrow('given APP_STAGE, SHOP_KEY, NODE_OPTIONS');
  const socket = await dial(world.dataFolder, { kind: 'paperclip' });
  if (!socket) throw new Error('No host');
  await expect(callsOver(socket).call('runs.start', request)).rejects.toThrow('given NODE_OPTIONS, BELAY_WINDOW_KEY.');
});

test('refuses what it cannot do by name, and keeps the conversation', async () => {
  const { wake, check, adapter } = await usePuppet();
  for (const [config, rest, cause] of [
    [{ target: 'nowhere' }, {}, 'no target "nowhere"'],
    [{ provider: 'nobody' }, {}, 'nobody'],
    [{ sandbox: true }, {}, 'sandbox'],
    [{ cwd: 'relative' }, {}, 'absolute'],
    [{ cwd: '' }, {}, "Set this agent's Folder"],
    [{}, { executionTarget: { kind: 'remote', transport: 'sandbox', remoteCwd: '/w' } }, '"sandbox" environment'],
    [{}, { context: { paperclipEnvironment: { driver: 'sandbox' } } }, 'BELAY_PAPERCLIP_TYPE'],
    [{}, { context: { paperclipEnvironment: { driver: 'plugin' } } }, '"plugin" environment'],
  ] as const) {
    const result = await wake('say: no', config, rest);
    expect(result).toMatchObject({ exitCode: 1, errorMessage: expect.stringContaining(cause) });
    expect([result.sessionParams, result.clearSession]).toEqual([undefined, undefined]);
  }
  expect(await check({ provider: PUPPET, cwd: '/no/such/folder' })).toMatchObject({ status: 'fail' });
  const provider = (await adapter.getConfigSchema?.())?.fields.find(({ key }) => key === 'provider');
  expect(provider?.options).toEqual([{ value: PUPPET, label: 'Puppet' }]);
});

test('the parser shows any other line as it is', async () => {
  const { parser } = await installAdapter(useWorld());
  const lines = fc.oneof(fc.string(), fc.json(), fc.constant('{"kind":"assistant","text":7}'));
  fc.assert(
    fc.property(lines, (text) => {
      expect(parser.parseStdoutLine(text, 't')).toEqual(text.trim() ? [{ kind: 'stdout', text, ts: 't' }] : []);
    }),
  );
});

describe('without a running host', () => {
  test("starts Belay where it was built, keeps Paperclip's secrets from it, and reports its end", async () => {
    const world = useWorld();
    installPuppet(world, { passEnv: ['*'] });
    quitOnDispose(world);
    const { wake } = await installAdapter(world);
    vi.stubEnv('PAPERCLIP_AGENT_JWT_SECRET', 'made-up');
    vi.stubEnv('DATABASE_URL', 'made-up');
    const script = 'exec: echo "[$PAPERCLIP_AGENT_JWT_SECRET$DATABASE_URL]"\nsay: busy\nhang:';
    const run = wake(script, { provider: PUPPET });
    await expect.poll(() => run.said('assistant')).toContain('[]');
    await belay(world, ['quit']);
    expect(await run).toMatchObject({ exitCode: 1, errorCode: 'belay_interrupted', clearSession: false });
  });

  test('a package from elsewhere finds Belay on PATH, and from then on by its launcher', async () => {
    const world = useWorld();
    installPuppet(world);
    quitOnDispose(world);
    const { adapter, wake } = await installAdapter(world, (source) => source.replaceAll(BELAY, '/gone/belay.cjs'));
    const hello = () => wake('say: hello', { provider: PUPPET });
    expect((await hello()).errorMessage).toMatch(/Open Belay once.*\nbelay: not found/);

    const onPath = world.write(join(world.bin, 'belay'), `#!/bin/sh\nexec node '${BELAY}' "$@"\n`, 0o755);
    expect((await hello()).summary).toBe('hello');
    await belay(world, ['quit']);
    rmSync(onPath);
    expect(adapter.getRuntimeCommandSpec?.({})?.command).toBe(join(world.dataFolder, 'bin', 'belay'));
    expect((await hello()).summary).toBe('hello');
  });
});
