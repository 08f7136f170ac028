import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { reservePort } from '../../src/main/machines/reserve-port.ts';
import { serve } from '../support/belay.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import { leftOnTarget, setTargets, splitWorld, startSshd } from './far-side.ts';
import { expectNothingLeft, hostOf, KINDS, stubbornTurn, useFarSide } from './puppet-target.ts';

const LOST = { status: 'failed', error: { kind: 'network', message: expect.stringContaining('was lost') } };

describe.runIf(process.platform === 'linux')('faults on a target', () => {
  test.each(KINDS)('Stop ends the whole tree through %s, and quitting ends the connection', async (kind) => {
    const side = await useFarSide();
    const belay = await hostOf(side);
    const [stopped, other] = [stubbornTurn(side), stubbornTurn(side, 'other')];
    const { id } = await belay.start(kind, stopped.prompt);
    await belay.start(kind, other.prompt, { cwd: side.onlyThere });
    await Promise.all([stopped.begun(), other.begun()]);
    expect((await belay.call('runs.stop', { id })).status).toBe('cancelled');
    expect([stopped.alive(), other.alive()]).toEqual([0, 2]);
    expect(side.relay.made()).toBe(kind === 'ssh' ? 1 : 0);
    await belay.host.stop();
    expect(other.alive()).toBe(0);
    await expectNothingLeft(side);
  });

  test('the death of the host ends the trees on both kinds of target', async () => {
    const side = await useFarSide();
    const host = await serve(side.world);
    for (const target of KINDS) {
      const turn = stubbornTurn(side, target);
      await host.call('runs.start', { provider: PUPPET, target, cwd: side.world.project, prompt: turn.prompt });
      await turn.begun();
    }
    expect(leftOnTarget(side.world)).not.toEqual([]);
    await host.kill('SIGKILL');
    await expectNothingLeft(side);
  });

  test('an agent that dies is a crash, even while its child holds the connection open', async () => {
    const side = await useFarSide();
    const belay = await hostOf(side);
    const prompt = 'exec: sleep 600 >/proc/$PPID/fd/1 2>&1 &\nstderr: last words\nexit: 3';
    const { error } = await belay.run('ssh', prompt);
    expect(error).toMatchObject({
      kind: 'crash',
      message: expect.stringMatching(/exited with code 3.*last words/s),
    });
    expect(leftOnTarget(side.world).join()).not.toContain('sleep 600');
  });

  test.each([codexFixture, claudeFixture])('$name says that its connection was cut, and resumes', async (fixture) => {
    const world = useWorld();
    const model = await fixture.install(world);
    const { target, relay } = await startSshd(splitWorld(world));
    setTargets(world, { far: target });
    const belay = await startTestHost(world, [fixture.provider], 'far');
    const { id } = await belay.run({ prompt: 'say: before the cut', keepOpen: true });
    await belay.call('runs.send', { id, prompt: 'run: (setsid sleep 601 >/dev/null 2>&1 &); sleep 602' });
    await belay.decide(id, { verdict: 'allow' });
    await expect.poll(() => leftOnTarget(world)).toEqual(expect.arrayContaining(['sleep 601 ', 'sleep 602 ']));

    relay.cut();
    expect(await belay.settle(id)).toMatchObject(LOST);
    await expect.poll(() => leftOnTarget(world)).toEqual([]);
    expect(await belay.send(id, 'say: after the cut')).toMatchObject({ answer: 'after the cut', error: null });
    const bodies = model.requests.map(({ body }) => JSON.stringify(body ?? ''));
    expect(bodies.findLast((body) => body.includes('after the cut'))).toContain('before the cut');
  });

  test('both sides notice a network that has gone silent', async () => {
    const side = await useFarSide();
    setTargets(side.world, { resumed: side.target, abandoned: side.target, stopped: side.target });
    const belay = await hostOf(side);
    async function begin(target: string) {
      const turn = stubbornTurn(side, target);
      const { id } = await belay.start(target, turn.prompt);
      await turn.begun();
      return { ...turn, id };
    }
    const [resumed, abandoned, stopped] = await Promise.all([begin('resumed'), begin('abandoned'), begin('stopped')]);
    const idle = await belay.run('abandoned', 'say: done', { cwd: side.onlyThere, keepOpen: true });

    side.relay.freeze();
    expect((await belay.call('runs.stop', { id: stopped.id })).status).toBe('cancelled');
    expect(JSON.stringify(await belay.events(stopped.id))).toContain('stopped does not answer');
    expect(await belay.call('runs.wait', { id: resumed.id, timeoutMs: 30_000 })).toMatchObject(LOST);
    expect(await belay.send(resumed.id, 'say: back')).toMatchObject({ status: 'succeeded', answer: 'back' });
    expect(resumed.alive()).toBe(0);

    expect(await belay.settle(abandoned.id)).toMatchObject(LOST);
    await belay.waitForEvent(idle.id, (event) => event.type === 'notice' && event.text.includes('was lost'));
    expect((await belay.settle(idle.id)).status).toBe('idle');
    await expect.poll(() => abandoned.alive() + stopped.alive()).toBe(0);
  });

  test('each way of not getting there has its own message, and no host key is accepted unasked', async () => {
    const side = await useFarSide();
    const { world, target, file } = side;
    const withOption = (option: string) => ({ ...target, args: [...target.args, '-o', option] });
    const empty = world.write(file('no_hosts'), '');
    const wrong = world.write(file('wrong_hosts'), `far ${readFileSync(file('user.pub'))}`);
    const asked = world.write(join(world.bin, 'askpass'), `#!/bin/sh\necho asked >${empty}\necho yes\n`, 0o700);
    Object.assign(world.env, { SSH_ASKPASS: asked, SSH_ASKPASS_REQUIRE: 'force' });
    setTargets(world, {
      ...side.targets,
      down: withOption(`Port=${await reservePort()}`),
      unknown: { ...withOption(`UserKnownHostsFile=${empty}`), passEnv: ['SSH_ASKPASS*'] },
      changed: withOption(`UserKnownHostsFile=${wrong}`),
      keyless: withOption('PubkeyAuthentication=no'),
      absent: { command: ['no-such-engine', 'exec'] },
      broken: { command: ['sh', '-c', 'echo No such container: dev >&2; exit 1'] },
      none: ['down', 'absent'],
    });
    const belay = await hostOf(side);
    for (const [name, message] of Object.entries({
      down: /Target down cannot be reached.*Connection refused/,
      unknown: /host key of target unknown is not known yet/,
      changed: /host key of target changed has changed/,
      keyless: /accepted none of your keys/,
      absent: /needs "no-such-engine", which this computer lacks/,
      broken: /did not start a shell \(No such container: dev\)/,
      none: /No target of the pool none.*\n.*down cannot be reached.*\n.*no-such-engine/,
      typo: /There is no target "typo". Use one of: ssh, bubblewrap/,
    })) {
      await expect(belay.start(name, 'say: hi')).rejects.toThrow(message);
    }
    expect(readFileSync(empty, 'utf8')).toBe('');
    await expect(belay.start('ssh', 'hi', { provider: 'codex' })).rejects.toThrow('Codex is not installed on ssh');
    await expect(belay.start('ssh', 'hi', { provider: 'antigravity' })).rejects.toThrow(
      'Antigravity is not installed on ssh',
    );

    writeFileSync(empty, readFileSync(side.knownHosts));
    expect((await belay.run('unknown', 'say: known now')).answer).toBe('known now');
  });
});
