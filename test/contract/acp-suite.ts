import { existsSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Provider, Session } from '../../src/main/providers/provider.ts';
import { type Access, ASK_FIRST, READ_ONLY } from '../../src/shared/access.ts';
import type { Fixture } from '../support/fixture.ts';
import { startTestHost, useFixture } from '../support/host.ts';
import { boundaryContract } from './boundary-suite.ts';

/** What the agents on the generic ACP session do beyond the provider contract. */
export function acpContract(fixture: Fixture) {
  boundaryContract(fixture, {
    leave: (command) => `run: BELAY_OUTSIDE=1; ${command}`,
    asksForHosts: true,
    hidesWhileWriting: true,
    foreseesLeaving: true,
  });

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
      expect(await belay.events(id)).toContainEqual(expect.objectContaining({ type: 'tool-result', status: 'failed' }));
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

    test('follows a change of level with the next command, and lets an allowed command out only once', async () => {
      let level: Access = ASK_FIRST;
      let session: Session | undefined;
      const provider: Provider = {
        ...fixture.provider,
        async open(context) {
          const boundary = (access = level) => context.boundary(access);
          session = await fixture.provider.open({ ...context, access: () => level, boundary });
          return session;
        },
      };
      const belay = await useFixture({ ...fixture, provider });
      const { project, outside } = belay.world;
      const sent = () => JSON.stringify(belay.model.requests.at(-1)?.body);
      const { id } = await belay.run({ prompt: 'say: Ready.', keepOpen: true });

      level = { sandbox: 'workspace-write', approvals: 'auto' };
      expect(await session?.changeAccess?.()).toBe('next-command');
      const both = `touch near ${outside}/far`;
      const blocked = await belay.send(id, `run: bash -c '${both}'`);
      expect(blocked.answer).toMatch(/Exit code 1 in the sandbox.*BELAY_OUTSIDE=1/);
      expect(sent()).toContain('Shell commands run in a sandbox');
      expect([readdirSync(project), readdirSync(outside)]).toEqual([['near'], []]);

      await belay.call('runs.send', { id, prompt: `run: BELAY_OUTSIDE=1; ${both}` });
      expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({ command: both });
      await belay.settle(id);
      rmSync(join(outside, 'far'));
      await belay.send(id, `run: ${both}`);
      expect(readdirSync(outside)).toEqual([]);

      level = ASK_FIRST;
      await session?.changeAccess?.();
      await belay.call('runs.send', { id, prompt: 'run: rm near; exit 3' });
      expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({ outsideSandbox: true });
      await belay.settle(id);
      expect(await belay.events(id)).toContainEqual(expect.objectContaining({ status: 'failed', exitCode: 3 }));
      expect(sent()).toContain('no longer run in a sandbox');

      level = READ_ONLY;
      await expect(session?.changeAccess?.()).rejects.toThrow('other tools');
    });

    test('refuses to work unasked where the CLI does not go through the shim, or there is no sandbox', async () => {
      const auto = { sandbox: 'workspace-write', approvals: 'auto' } as const;
      expect(fixture.provider.refuseAccess(auto, 'win32')).toContain('WSL');
      const belay = await useFixture(fixture, (world) => {
        const path = join(world.env.PATH?.split(delimiter)[0] ?? '', fixture.provider.command);
        const real = realpathSync(path);
        rmSync(path);
        const ignoreShim = `PATH='${world.env.PATH}'; case $3 in trial) unset OPENCODE_CONFIG_CONTENT; esac`;
        world.write(path, `#!/bin/sh\n${ignoreShim}\nexec '${real}' "$@"\n`, 0o755);
      });
      const { error } = await belay.run({ prompt: 'run: touch made', ...auto });
      expect(error?.message).toContain("did not start a trial command through Belay's sandbox");
      expect(belay.model.requests).toEqual([]);
    });
  });
}
