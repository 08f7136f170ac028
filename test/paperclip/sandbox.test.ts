import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { dial } from '../../src/client/address.ts';
import { callsOver } from '../../src/client/connection.ts';
import type { Fixture } from '../support/fixture.ts';
import { antigravityFixture, antigravityStreamFixture, writeAgySettings } from '../support/fixtures/antigravity.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { geminiFixture } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { leftOnTarget } from '../targets/far-side.ts';
import { executeIn } from './bubblewrap-runner.ts';
import { makeSandbox } from './sandbox.ts';
import { installAdapter, TOKEN } from './support.ts';

async function useSandbox(world: World, fixture?: Fixture) {
  const sandbox = makeSandbox(world);
  const host = await startTestHost(world, fixture ? [fixture.provider] : []);
  const paperclip = await installAdapter(world);
  const wake: typeof paperclip.wake = (script, config, rest) =>
    paperclip.wake(
      script,
      { provider: fixture?.provider.id ?? PUPPET, ...config },
      { executionTarget: sandbox.lease(), ...rest },
    );

  /** Fails with the heartbeat's own error if that ends first. */
  async function untilLogged(heartbeat: ReturnType<typeof wake>, kind: string, text: string) {
    await expect
      .poll(() => heartbeat.said(kind) + heartbeat.said('stderr'))
      .toSatisfy((said: string) => said.includes(text) || heartbeat.hasEnded());
    expect(heartbeat.said(kind), heartbeat.said('stderr')).toContain(text);
  }
  return { world, ...sandbox, ...host, ...paperclip, wake, untilLogged };
}

function usePuppet() {
  const world = useWorld();
  installPuppet(world);
  return useSandbox(world);
}

/** Stands where Paperclip's server listens, and notes who calls. */
async function startApi(world: World) {
  const calls: unknown[] = [];
  const server = createServer(({ url, headers }, response) => {
    calls.push([url, headers.authorization, headers['x-paperclip-run-id']]);
    response.setHeader('content-type', 'application/json').end('{"name":"Ada"}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onDispose(() => server.close().closeAllConnections());
  vi.stubEnv('PAPERCLIP_LISTEN_HOST', '127.0.0.1');
  vi.stubEnv('PAPERCLIP_LISTEN_PORT', String((server.address() as AddressInfo).port));
  return calls;
}

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

describe.runIf(process.platform === 'linux')("in Paperclip's sandbox", { timeout: 300_000 }, () => {
  const fixtures = [codexFixture, claudeFixture, geminiFixture, opencodeFixture];
  test.each([...fixtures, antigravityFixture, antigravityStreamFixture])(
    '$name asks in Belay, and has its work brought back',
    async (fixture) => {
      const world = useWorld();
      const model = await fixture.install(world);
      const { wake, lease, decide, untilLogged, onlyThere } = await useSandbox(world, fixture);
      writeAgySettings(world, { trustedWorkspaces: [onlyThere] });
      world.write(join(world.project, 'given'), 'from here\n');

      const first = wake('run: cat given >made; pwd >>made; exit');
      await untilLogged(first, 'system', 'Waiting for approval');
      expect(await decide(1, { verdict: 'allow' })).toMatchObject({ target: expect.stringMatching(/^paperclip-/) });
      const { sessionParams, ...result } = await first;
      expect(result, result.errorMessage ?? '').toMatchObject({ exitCode: 0, resultJson: { belay: { warnings: [] } } });
      expect(result.usage?.outputTokens).toBeGreaterThan(0);
      expect(read(world.project, 'made')).toBe(`from here\n${onlyThere}\n`);
      expect(leftOnTarget(world)).toEqual([]);
      // These start slowly, and resume through the same ACP session as Antigravity.
      if (fixture === geminiFixture || fixture === opencodeFixture) return;

      const executionTarget = lease('box-1', { streamed: true });
      const second = await wake('say: again', {}, { after: sessionParams, executionTarget });
      expect(second, second.errorMessage ?? '').toMatchObject({ exitCode: 0, sessionParams });
      expect(JSON.stringify(model.requests.at(-1)?.body)).toContain('cat given');
      expect(leftOnTarget(world)).toEqual([]);
    },
  );

  test('an agent has its variables, its API and its commits, and only its own run has the sandbox', async () => {
    const { world, wake, lease, call, decide, send, untilLogged, itsFiles, onlyThere } = await usePuppet();
    const calls = await startApi(world);
    const git = (...args: string[]) => String(execFileSync('git', args, { cwd: world.project, env: world.env }));
    const who = '-c user.name=A -c user.email=a@example.invalid';
    git('init', '-q');
    git(...who.split(' '), 'commit', '-qm', 'First', '--allow-empty');

    const script = [
      'exec: curl -s -H "Authorization: Bearer $PAPERCLIP_API_KEY" "$PAPERCLIP_API_URL/api/agents/me"',
      'exec: echo "$STAGE $SHOP_TOKEN [$BASH_ENV] $PAPERCLIP_WORKSPACE_CWD"; env >variables',
      `run: echo one >made && git add made && git ${who} commit -qm Second`,
    ].join('\n');
    const env = { STAGE: 'staging', SHOP_TOKEN: 'made-up-shop-0815' };
    const agent = { id: 'agent-1', companyId: 'c', name: 'Ada', adapterType: 'belay', adapterConfig: { env } };
    const first = wake(script, { env: { ...env, BASH_ENV: '/launchers/.bashrc' } }, { authToken: TOKEN, agent });
    await untilLogged(first, 'system', 'Waiting for approval');

    const { target } = await call('runs.get', { id: 1 });
    const request = { provider: PUPPET, prompt: 'say: no', cwd: onlyThere, target };
    const terms = { name: 'paperclip-0123456789ab', marker: '0123456789abcdef', roundTripMs: 0 };
    const [paperclip, terminal] = await Promise.all(
      (['paperclip', 'terminal'] as const).map(async (kind) => {
        const socket = await dial(world.dataFolder, { kind });
        if (!socket) throw new Error('No host');
        return callsOver(socket).call;
      }),
    );
    for (const other of [call, terminal, paperclip]) {
      await expect(other?.('runs.start', request)).rejects.toThrow('only for that run');
    }
    for (const other of [call, terminal]) await expect(other?.('lease.open', terms)).rejects.toThrow('Only Paperclip');
    await expect(paperclip?.('lease.read')).rejects.toThrow('has brought no sandbox');
    await expect(paperclip?.('lease.open', { ...terms, name: target ?? '' })).rejects.toThrow('Another heartbeat');
    await decide(1, { verdict: 'allow' });

    const { sessionParams, exitCode } = await first;
    expect(exitCode).toBe(0);
    expect(first.said('assistant')).toMatch(new RegExp(`"name":"Ada".*staging .* \\[\\] ${onlyThere}`, 's'));
    expect(JSON.stringify(first.entries)).not.toContain(env.SHOP_TOKEN);
    expect(read(world.project, 'variables')).toContain(env.SHOP_TOKEN);
    expect(read(world.project, 'variables')).not.toContain(TOKEN);
    expect(calls).toEqual([['/api/agents/me', `Bearer ${TOKEN}`, 'heartbeat-1']]);
    expect(git('log', '--format=%s')).toBe('Second\nFirst\n');
    expect((await call('diffs.text', { id: 1 })).text).toContain('+one');
    expect([leftOnTarget(world), readdirSync(world.home).filter((name) => name.startsWith('.belay-'))]).toEqual([
      [],
      [],
    ]);
    await expect(send(1, 'say: more')).rejects.toThrow('Go on with the task in Paperclip');
    const resuming = async () => (await call('history.get', { runId: 1 })).resume;
    await expect.poll(resuming).toMatchObject({ possible: false, reason: expect.stringContaining('in Paperclip') });

    const elsewhere = wake('say: two', {}, { after: sessionParams, executionTarget: lease('box-2') });
    expect((await elsewhere).sessionParams?.sessionId).not.toBe(sessionParams?.sessionId);
    expect(elsewhere.said('system')).toContain('The target has changed');

    const realization = { mode: 'in_place', authoritativeRoot: onlyThere } as const;
    const workspaceRealization = { ...realization, pathAliases: [], outboundRestorePaths: [] };
    world.write(join(itsFiles, 'its-own'), 'kept');
    const executionTarget = { ...lease(), workspaceRealization };
    const inPlace = wake('exec: cat its-own; touch stays', {}, { after: sessionParams, executionTarget });
    expect(await inPlace).toMatchObject({ exitCode: 0, summary: 'kept' });
    expect(inPlace.said('system')).toContain('so this is a new conversation');
    expect([itsFiles, world.project].map((folder) => existsSync(join(folder, 'stays')))).toEqual([true, false]);
  });

  test('cancelling, and the end of Belay, end the processes there and bring the work back', async () => {
    const { world, wake, host, untilLogged } = await usePuppet();
    const script = (file: string) => `stubborn:\ndetach: ${file}\nsay: busy\nhang:`;
    const cancel = new AbortController();
    const cancelled = wake(script('one'), {}, { signal: cancel.signal, authToken: TOKEN });
    await untilLogged(cancelled, 'assistant', 'busy');
    cancel.abort();
    expect(await cancelled).toMatchObject({
      errorCode: 'belay_cancelled',
      resultJson: { executionCancellation: { state: 'acknowledged' }, belay: { warnings: [] } },
    });
    expect([leftOnTarget(world), existsSync(join(world.project, 'one'))]).toEqual([[], true]);

    const orphan = wake(script('two'));
    await untilLogged(orphan, 'assistant', 'busy');
    await host.stop();
    expect(await orphan).toMatchObject({ exitCode: 1, errorCode: 'belay_interrupted' });
    expect([leftOnTarget(world), existsSync(join(world.project, 'two'))]).toEqual([[], true]);
  });

  test('a lost connection is never a success, and leaves no process', async () => {
    const { world, wake, call, lease, network, prefix, untilLogged } = await usePuppet();
    const script = 'stubborn:\ndetach: made\nsay: busy\nhang:';
    const brief = wake(script);
    await untilLogged(brief, 'assistant', 'busy');
    network.mayPass = vi.fn(() => true).mockReturnValueOnce(false);
    expect(await brief).toMatchObject({ exitCode: 1, errorCode: 'belay_network', clearSession: false });
    expect(brief.said('stderr')).toContain('No route');
    expect(await call('runs.get', { id: 1 })).toMatchObject({ status: 'failed', error: { kind: 'network' } });
    expect([leftOnTarget(world), existsSync(join(world.project, 'made'))]).toEqual([[], true]);

    // The agent has succeeded, and the sandbox goes as its files are fetched.
    const execute: ReturnType<typeof executeIn> = (command) =>
      command.args?.join().includes('workspace-download')
        ? Promise.reject(new Error('Gone'))
        : executeIn(prefix)(command);
    const late = await wake('say: done', {}, { executionTarget: { ...lease(), runner: { execute } } });
    expect(late).toMatchObject({ exitCode: 1, errorCode: 'belay_not_restored', summary: 'done' });
    expect((await call('runs.get', { id: 2 })).warnings).toEqual([late.errorMessage]);

    const cancel = new AbortController();
    const forGood = wake(script, {}, { signal: cancel.signal, authToken: TOKEN });
    await untilLogged(forGood, 'assistant', 'busy');
    network.mayPass = () => false;
    cancel.abort();
    const { exitCode, errorMessage, resultJson } = await forGood;
    expect([exitCode, resultJson?.executionCancellation]).toEqual([1, undefined]);
    expect(errorMessage).toContain('could not be brought back');
    expect((await wake('say: no')).errorMessage).toContain('cannot be reached: No route');
    await expect.poll(() => leftOnTarget(world), { interval: 500 }).toEqual([]);
  });

  test('a missing or signed-out CLI is named, and nothing is installed', async () => {
    const world = useWorld();
    await codexFixture.installSignedOut(world);
    const sandbox = makeSandbox(world);
    await startTestHost(world, [codexFixture.provider, claudeFixture.provider]);
    const { wake, check } = await installAdapter(world);
    const there = () => ({ executionTarget: sandbox.lease() });

    const missing = await wake('say: no', { provider: 'claude' }, there());
    expect(missing.errorMessage).toMatch(/^Claude Code is not installed on paperclip-/);
    const { status, checks } = await check({ provider: 'codex' }, there());
    expect(status).toBe('fail');
    expect(checks.find(({ level }) => level === 'error')).toMatchObject({
      message: expect.stringMatching(/^Codex .* on paperclip-\w+ is signed out/),
      hint: expect.stringContaining("the sandbox's image"),
    });
    expect(await wake('say: no', {}, there())).toMatchObject({
      errorCode: 'belay_signed_out',
      errorMessage: expect.stringContaining('signed out on paperclip-'),
    });
    symlinkSync('/bin/sh', join(world.folder('bare'), 'sh'));
    const bare = await wake('say: no', { env: { PATH: world.folder('bare') } }, there());
    expect(bare.errorMessage).toContain('has no Node');
    expect((await wake('say: no', { target: 'far' }, there())).errorMessage).toContain('Remove one of them');
    expect(leftOnTarget(world)).toEqual([]);
  });
});
