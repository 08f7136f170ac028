import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Fixture } from '../support/fixture.ts';
import { startTestHost, useFixture } from '../support/host.ts';

/** What the agents on the generic ACP session do beyond the provider contract. */
export function acpContract(fixture: Fixture) {
  describe(`${fixture.name}: over ACP`, () => {
    test('with full access, changes nothing until its plan is approved, and then asks no more', async () => {
      const belay = await useFixture(fixture);
      const file = join(belay.world.outside, 'made');
      const prompt = `run: touch ${file}`;
      const access = { sandbox: 'danger-full-access', approvals: 'auto' } as const;
      const { id } = await belay.start({ prompt, ...access, plan: true, keepOpen: true });
      await belay.nextApproval(id);
      const requests = belay.model.requests.length;
      await belay.call('runs.stop', { id });
      expect(belay.model.requests).toHaveLength(requests);

      await belay.call('runs.send', { id, prompt });
      expect((await belay.decide(id, { verdict: 'allow' })).request.kind).toBe('plan');
      expect((await belay.settle(id)).status).toBe('idle');
      expect(await belay.events(id)).toContainEqual(expect.objectContaining({ type: 'tool-result', status: 'denied' }));
      expect(existsSync(file)).toBe(false);

      expect(JSON.stringify(belay.model.requests)).not.toMatch(/Revise it|Withdrawn/);

      // The approval outlasts the process.
      await belay.call('runs.stop', { id });
      expect(await belay.send(id, prompt)).toMatchObject({ status: 'idle', denied: [] });
      expect(existsSync(file)).toBe(true);
      expect((await belay.events(id)).filter(({ type }) => type === 'approval')).toHaveLength(2);

      expect(await belay.send(id, 'fail: 401')).toMatchObject({ status: 'failed', error: { kind: 'signed-out' } });
    });

    test('follows instructions, uses an extra folder, hears why it was denied, and resumes only where it began', async () => {
      const belay = await useFixture(fixture);
      const { world } = belay;
      const sent = () => JSON.stringify(belay.model.requests.at(-1)?.body);
      const file = join(world.outside, 'note.txt');
      for (const name of ['AGENTS.md', 'GEMINI.md']) world.write(join(world.project, name), 'Indent with tabs.');
      const { id } = await belay.start({
        prompt: `/init\nwrite: ${file} hello`,
        sandbox: 'danger-full-access',
        approvals: 'ask',
        addDirs: [world.outside],
        instructionsFile: world.write(join(world.project, 'rules.txt'), 'Answer in haiku.'),
        keepOpen: true,
      });
      await belay.decide(id, { verdict: 'deny', message: 'Not before lunch.' });
      const denied = await belay.settle(id);
      expect(denied.status).toBe('idle');
      expect(existsSync(file)).toBe(false);
      expect(sent()).toContain('Not before lunch.');
      expect(sent()).toContain('Answer in haiku.');
      expect(sent()).toContain('Indent with tabs.');
      // The call, the reply to its rejection, and the reply to the reason.
      expect(denied.usage.inputTokens).toBe(3 * fixture.tokensPerReply.inputTokens);

      await belay.call('runs.send', { id, prompt: `write: ${file} hello`, finish: true });
      expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({ changes: [{ kind: 'add' }] });
      const { status, conversationId } = await belay.settle(id);
      expect(status).toBe('succeeded');
      expect(existsSync(file)).toBe(true);

      // A host that has no record of the conversation leaves the check to the adapter.
      const other = await startTestHost({ ...world, dataFolder: world.folder('other-data') }, [fixture.provider]);
      const moved = await other.run({ prompt: 'say: moved', cwd: world.outside, conversationId: conversationId ?? '' });
      expect(moved).toMatchObject({ status: 'failed', error: { kind: 'conversation' } });
      expect(sent()).not.toContain('say: moved');
    });

    test('refuses to work unasked inside a sandbox that it lacks', () => {
      expect(fixture.provider.refuseAccess({ sandbox: 'workspace-write', approvals: 'auto' })).toContain('no sandbox');
    });
  });
}
