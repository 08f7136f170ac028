import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codex } from '../../src/main/providers/codex/index.ts';
import type { Provider } from '../../src/main/providers/provider.ts';
import { codexFixture, configureCodex } from '../support/fixtures/codex.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { openShell, viewerOf } from '../terminals/support.ts';
import { leftOnTarget, setTargets, splitWorld, startSshd } from './far-side.ts';
import { hostOf, KINDS, useFarSide } from './puppet-target.ts';

/** The shell goes on before the process has left its session, so the shell's output says nothing of that. */
async function startStray(shell: Awaited<ReturnType<typeof openShell>>, world: World) {
  await shell.type('(setsid sleep 603 >/dev/null 2>&1 &)\r');
  await expect.poll(() => leftOnTarget(world)).toContain('sleep 603 ');
}

describe.runIf(process.platform === 'linux')('terminals on a target', () => {
  test.each(KINDS)('a shell through %s is a terminal there, and leaves nothing when it ends', async (kind) => {
    const side = await useFarSide();
    const { world, onlyThere, itsFiles } = side;
    world.env.NEAR_API_KEY = 'near-key';
    const name = `it's "$HOME" here`;
    mkdirSync(join(itsFiles, name));
    const { call } = await hostOf(side);
    expect(await call('targets.folders', { name: kind, folder: onlyThere })).toEqual([name]);

    const shell = await openShell(call, join(onlyThere, name), kind);
    await shell.type('env >env; ');
    await startStray(shell, world);
    const variables = readFileSync(join(itsFiles, name, 'env'), 'utf8');
    expect(variables).toContain('FAR_ONLY=from the login');
    expect(variables).toContain('TERM=xterm-256color');
    expect(variables).not.toContain('near-key');
    await call('terminals.resize', { id: shell.id, size: { cols: 71, rows: 19 } });
    await shell.type('until [ "$(stty size)" != "24 80" ]; do sleep 0.05; done; stty size\r');
    await shell.until(/^19 71$/m);
    await call('terminals.close', { id: shell.id });
    expect(leftOnTarget(world).join()).not.toMatch(/sleep 603|\/bin\/bash|^\.belay-run/);

    const second = await openShell(call, '~', kind);
    await startStray(second, world);
    await second.type('exit 7\r');
    await expect
      .poll(() => call('terminals.list'))
      .toMatchObject([{ title: `Shell on ${kind}`, target: kind, cwd: world.home, exit: { code: 7 } }]);
    expect(leftOnTarget(world)).not.toContain('sleep 603 ');
  });

  test('a terminal says that its connection was cut, and a prefix that gives none says what to set', async () => {
    const side = await useFarSide();
    const { bubblewrap } = side;
    const piped = ['sh', '-c', 'if [ -t 0 ]; then exec "$@" </dev/null; fi; exec "$@"', 'sh', ...bubblewrap];
    const both = { command: piped, terminalCommand: bubblewrap };
    setTargets(side.world, { ssh: side.target, piped: { command: piped }, both, pool: ['ssh'] });
    const { call } = await hostOf(side);
    const shell = await openShell(call, '~', 'ssh');
    await startStray(shell, side.world);
    side.relay.cut();
    await expect.poll(() => call('terminals.list')).toMatchObject([{ exit: { lost: true } }]);
    await expect.poll(() => leftOnTarget(side.world)).toEqual([]);

    await expect(openShell(call, '~', 'piped')).rejects.toThrow('gave no terminal. Set its terminalCommand');
    await openShell(call, '~', 'both');
    await expect(openShell(call, '~', 'pool')).rejects.toThrow('"pool" is a pool. Name one of its targets: ssh.');
  });

  test("a run is taken over by Codex's own interface on its target", async () => {
    const world = useWorld();
    await codexFixture.install(world);
    configureCodex(world, { projects: { [world.project]: { trust_level: 'trusted' } } });
    setTargets(world, { far: (await startSshd(splitWorld(world))).target });
    const belay = await startTestHost(world, [codexFixture.provider], 'far');
    const run = await belay.run({ prompt: 'say: from the run', keepOpen: true });
    const { id, title } = await belay.call('terminals.open', { request: { kind: 'takeOver', runId: run.id } });
    expect(title).toBe('Codex terminal on far');
    await viewerOf(belay.call, id).until(/say: from the run/);
    await expect(belay.send(run.id, 'say: no')).rejects.toThrow('Close that terminal first');
    await belay.call('terminals.close', { id });
    expect((await belay.send(run.id, 'say: back again')).answer).toBe('back again');
  });

  test('a sign-in takes the route that needs no browser there, and counts for that machine alone', async () => {
    const side = await useFarSide();
    const provider: Provider = {
      ...codex,
      command: 'sh',
      minVersion: null,
      async probe({ machine, home }) {
        return { signedIn: (await machine.files.kindOf(`${home}/token`)) !== null, payer: null, models: [], quota: [] };
      },
      terminal: {
        signIn: { args: ['-c', 'echo browser; read key'] },
        signInElsewhere: { args: ['-c', 'echo "device <$BROWSER>"; read key; touch ~/token'] },
      },
    };
    const { call } = await startTestHost(side.world, [provider]);
    const signedIn = async (target?: string) =>
      (await call('providers.status', { provider: 'codex', target })).signedIn;
    async function signIn(target?: string) {
      const { id } = await call('terminals.open', { request: { kind: 'signIn', provider: 'codex', target } });
      return viewerOf(call, id);
    }
    expect(await signedIn('ssh')).toBe(false);
    await (await signIn()).until(/browser/);
    const there = await signIn('ssh');
    await there.until(/device <>/);
    await there.type('key\r');
    await expect.poll(() => signedIn('ssh')).toBe(true);
    expect([existsSync(join(side.world.home, 'token')), await signedIn()]).toEqual([true, false]);
  });
});
