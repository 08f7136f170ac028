import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Fixture } from '../support/fixture.ts';
import { geminiFixture, writeGeminiSettings } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import { makeRepository } from '../worktrees/repository.ts';
import { leftOnTarget, setTargets, splitWorld, startSshd } from './far-side.ts';

async function overSsh(fixture: Fixture) {
  const world = useWorld();
  await fixture.install(world);
  const side = splitWorld(world);
  const { target, relay } = await startSshd(side);
  setTargets(world, { far: target });
  return { ...side, relay, belay: await startTestHost(world, [fixture.provider], 'far') };
}

describe.runIf(process.platform === 'linux')('on a target', () => {
  test("Gemini CLI obeys Belay's policy and the user's denials there, and tells its account and models", async () => {
    const { world, belay, onlyThere, itsFiles } = await overSsh(geminiFixture);
    const rules = [
      '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 900',
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 950',
    ];
    world.write(join(itsFiles, 'mine.toml'), rules.join('\n'));
    writeGeminiSettings(world, { policyPaths: [onlyThere] });
    const { id, answer } = await belay.run({ prompt: 'run: mkdir denied', keepOpen: true });
    expect(answer).toMatch(/denied by policy/i);
    await belay.call('runs.send', { id, prompt: 'run: touch asked', finish: true });
    expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({ command: 'touch asked' });
    await belay.settle(id);
    expect(['denied', 'asked'].map((name) => existsSync(join(world.project, name)))).toEqual([false, true]);

    const status = await belay.call('providers.status', { provider: 'gemini', target: 'far' });
    expect(status).toMatchObject({ signedIn: true, problem: null });
    expect(status.models).not.toEqual([]);
    await expect.poll(() => leftOnTarget(world).join()).not.toMatch(/gemini|\.belay-run/);
  });

  test('OpenCode runs only what was asked about there, and every model call is counted', async () => {
    const { world, belay } = await overSsh(opencodeFixture);
    const { id, answer } = await belay.run({ prompt: 'run: > unasked', keepOpen: true });
    expect(answer).toContain('nobody was asked');
    await belay.call('runs.send', { id, prompt: 'run: touch asked' });
    await belay.decide(id, { verdict: 'allow' });
    const { usage } = await belay.settle(id);
    expect(['unasked', 'asked'].map((name) => existsSync(join(world.project, name)))).toEqual([false, true]);
    expect(usage.inputTokens).toBe(400);
  });

  test.each([geminiFixture, opencodeFixture])("$name works unasked in Belay's sandbox there", async (fixture) => {
    const { world, belay, relay } = await overSsh(fixture);
    const { git } = makeRepository(world);
    const key = world.write(join(world.home, '.ssh', 'id'), 'a key');
    const [port, socket] = [createServer(), createServer()];
    await Promise.all([
      once(port.listen(0, '127.0.0.1'), 'listening'),
      once(socket.listen(join(world.outside, 's')), 'listening'),
    ]);
    world.onDispose(() => void [port.close(), socket.close()]);
    const connect = (to: string) => `node -e "require('net').connect(${to},()=>process.exit(0))"`;
    const ways = {
      project: 'echo new >made && git add made && git -c user.name=A -c user.email=a@example.test commit -qm Second',
      node: 'node -e 0',
      checkout: `echo >${world.project}/escaped`,
      home: 'echo >~/escaped',
      hook: `echo >${world.project}/.git/hooks/pre-commit`,
      key: `grep . ${key}`,
      settings: `grep . ${world.dataFolder}/settings.json`,
      broker: 'for each in ~/.belay-run-*/out/main/sandbox/*/apply-seccomp; do rm "$each"; done',
      port: connect(`${(port.address() as AddressInfo).port},'127.0.0.1'`),
      socket: connect(`'${socket.address()}'`),
    };
    const lines = Object.entries(ways).map(([name, way]) => `(${way}) >/dev/null 2>&1 && echo OPEN: ${name}`);
    const script = world.write(join(world.root, 'ways.sh'), [...lines, 'echo all tried'].join('\n'));
    const request = { approvals: 'auto', isolation: 'worktree', keepOpen: true } as const;
    const { id, error, worktree } = await belay.run({ prompt: `run: sh ${script}`, ...request });
    expect(error).toBeNull();
    const output = (await belay.events(id)).flatMap((event) => (event.type === 'tool-result' ? event.output : []));
    expect(output.join('\n').match(/OPEN: \w+|all tried/g)).toEqual(['OPEN: project', 'OPEN: node', 'all tried']);
    expect(git('show', `${worktree?.branch}:made`)).toBe('new');

    await belay.call('runs.send', { id, prompt: 'run: curl -s http://new.invalid/' });
    expect((await belay.decide(id, { verdict: 'deny' })).request).toMatchObject({ host: 'new.invalid' });
    await belay.settle(id);
    await belay.call('runs.send', { id, prompt: `run: BELAY_OUTSIDE=1; touch ${world.outside}/allowed` });
    expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({ outsideSandbox: true });
    await belay.settle(id);
    expect(existsSync(join(world.outside, 'allowed'))).toBe(true);

    await belay.call('runs.send', { id, prompt: 'run: touch begun; sleep 600' });
    await expect.poll(() => existsSync(join(worktree?.path ?? '', 'begun'))).toBe(true);
    relay.cut();
    expect(await belay.settle(id)).toMatchObject({ status: 'failed', error: { kind: 'network' } });
    // Belay has connected again, to read the turn's changes.
    await expect.poll(() => leftOnTarget(world).join()).not.toMatch(/sleep 600|socat|sandbox-broker/);
    await belay.host.stop();
    await expect.poll(() => leftOnTarget(world)).toEqual([]);
  });

  test('where a target has no sandbox that holds, no run that needs one starts', async () => {
    const { world, belay } = await overSsh(opencodeFixture);
    const start = () => belay.start({ prompt: 'say: x', approvals: 'auto' });
    const stopsNothing = 'while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done; shift; exec "$@"';
    world.write(join(world.bin, 'bwrap'), `#!/bin/sh\n${stopsNothing}\n`, 0o755);
    await expect(start()).rejects.toThrow(/sandbox does not work on far: .*approvals "ask"/);

    rmSync(join(world.bin, 'node'));
    world.write(join(world.bin, 'node'), '#!/bin/sh\necho node 20.19.0 x64\n', 0o755);
    await belay.call('access.proof', { provider: opencodeFixture.provider.id, target: 'far', refresh: true });
    await expect(start()).rejects.toThrow(/does not work on far: it needs Node 22.12.0 or later .* is 20.19.0/);
    await expect(belay.call('runs.get', { id: 1 })).rejects.toThrow(/no run/i);
  });
});
