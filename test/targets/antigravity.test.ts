import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { conversationContract } from '../contract/suite.ts';
import type { Fixture } from '../support/fixture.ts';
import { antigravityFixture, antigravityStreamFixture, writeAgySettings } from '../support/fixtures/antigravity.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import { leftOnTarget, onTarget, setTargets, splitWorld, startSshd } from './far-side.ts';

/** The project lies where only the far side can see it. */
async function overSsh(fixture: Fixture) {
  const world = useWorld();
  await fixture.install(world);
  const side = splitWorld(world);
  const sshd = await startSshd(side);
  setTargets(world, { far: sshd.target });
  writeAgySettings(world, { trustedWorkspaces: [side.onlyThere] });
  return { ...side, ...sshd, cwd: side.onlyThere, belay: await startTestHost(world, [fixture.provider], 'far') };
}

describe.runIf(process.platform === 'linux')('on a target', () => {
  conversationContract(onTarget(antigravityFixture, 'bubblewrap'));
  conversationContract(onTarget(antigravityStreamFixture, 'bubblewrap'));

  test.each([antigravityFixture, antigravityStreamFixture])(
    '$name has its cards, sub-agents, models and settings from there',
    async (fixture) => {
      const { world, belay, cwd, itsFiles } = await overSsh(fixture);
      const file = world.write(join(itsFiles, 'a'), 'one\nkept\n');
      const { id } = await belay.start({ cwd, prompt: 'edit: a one two\ndelegate: run: touch made', keepOpen: true });
      expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({
        changes: [{ path: join(cwd, 'a'), diff: expect.stringContaining('-one\n+two\n kept') }],
      });
      expect(await belay.decide(id, { verdict: 'allow' })).toMatchObject({ subAgent: 'Helper', target: 'far' });
      const { subAgents, conversationId } = await belay.settle(id);
      expect(subAgents).toMatchObject([{ name: 'Helper', state: 'succeeded', steps: 1 }]);
      expect([readFileSync(file, 'utf8'), existsSync(join(itsFiles, 'made'))]).toEqual(['two\nkept\n', true]);

      await belay.call('runs.send', { id, prompt: 'run: touch refused' });
      await belay.decide(id, { verdict: 'deny', message: "it's 100% \\n wrong" });
      // Over ACP the reason is one further prompt, at which the fake plays its script again.
      if (fixture === antigravityFixture) await belay.decide(id, { verdict: 'deny' });
      await belay.settle(id);
      expect(JSON.stringify(await belay.events(id))).toContain("it's 100% \\\\n wrong");
      await belay.call('runs.send', { id, prompt: 'run: touch refused' });
      await belay.nextApproval(id);
      expect((await belay.call('runs.stop', { id })).status).toBe('cancelled');
      expect(existsSync(join(itsFiles, 'refused'))).toBe(false);
      await expect.poll(() => leftOnTarget(world).join()).not.toMatch(/fake-agy|hook\.sh|mkfifo|\.belay-run/);

      const unasked = await belay.run({ cwd, prompt: 'write: free x', approvals: 'auto' });
      expect([unasked.status, existsSync(join(itsFiles, 'free'))]).toEqual(['succeeded', true]);

      const status = await belay.call('providers.status', { provider: 'antigravity', target: 'far' });
      expect(status).toMatchObject({ signedIn: true, problem: null });
      expect(status.models).not.toEqual([]);

      const index = new DatabaseSync(join(world.home, '.gemini', 'antigravity-cli', 'conversation_summaries.db'));
      index.exec('PRAGMA journal_mode = WAL; CREATE TABLE conversation_summaries (conversation_id, workspace_uris)');
      const uris = JSON.stringify([pathToFileURL(cwd)]);
      index.prepare('INSERT INTO conversation_summaries VALUES (?, ?)').run(conversationId, uris);
      const elsewhere = await belay.run({ prompt: 'say: hi', conversationId: conversationId ?? '' });
      index.close();
      expect(elsewhere.error?.message).toContain(`began in ${cwd}`);

      world.write(join(itsFiles, '.agents', 'mcp_config.json'), '{}');
      expect((await belay.run({ cwd, prompt: 'say: hi' })).error?.message).toContain(`${cwd}/.agents/mcp_config.json`);
      writeAgySettings(world, { toolPermission: 'always-proceed' });
      expect((await belay.run({ prompt: 'say: hi' })).error?.message).toContain('always-proceed');
    },
  );

  test('the hook needs only a shell, and lets nothing through when it is killed or the connection is cut', async () => {
    const { world, belay, cwd, itsFiles, relay } = await overSsh(antigravityStreamFixture);
    const { id } = await belay.start({ cwd, prompt: 'run: touch made', keepOpen: true });
    await belay.nextApproval(id);
    const hooks = leftOnTarget(world, true).filter((line) => /^\d+ \/bin\/sh \S+hook\.sh/.test(line));
    expect(hooks).toHaveLength(1);
    process.kill(Number.parseInt(hooks[0] ?? '', 10));
    await expect.poll(() => belay.call('approvals.pending')).toEqual([]);
    await belay.settle(id);

    await belay.call('runs.send', { id, prompt: 'run: touch made' });
    await belay.nextApproval(id);
    relay.cut();
    expect(await belay.settle(id)).toMatchObject({ status: 'failed', error: { kind: 'network' } });
    await expect.poll(() => leftOnTarget(world)).toEqual([]);
    expect(existsSync(join(itsFiles, 'made'))).toBe(false);
    expect(await belay.send(id, 'say: back')).toMatchObject({ answer: 'back' });
  });
});
