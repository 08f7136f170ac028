import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { abilitiesOf } from '../../src/shared/abilities.ts';
import { textOf } from '../../src/shared/message.ts';
import type { Fixture } from '../support/fixture.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture, configureCodex } from '../support/fixtures/codex.ts';
import { geminiFixture } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { useFixture } from '../support/host.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const GIF = 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7';
const PDF = Buffer.from('%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n').toString('base64');
const SKILL = '---\nname: greet\ndescription: Greets\n---\nGreet in the manner of a walrus.\n';

interface Case {
  fixture: Fixture;
  otherModel: string;
  /** A command of the user's own, under the home folder. */
  commandFile?: string;
  /** A prompt that leaves the command running in the background. */
  inBackground?(command: string): string;
  todoPrompt?: string;
  hasEffort?: boolean;
}

const CASES: Case[] = [
  {
    fixture: codexFixture,
    otherModel: 'gpt-5.5',
    commandFile: '.codex/skills/greet/SKILL.md',
    todoPrompt: 'tool: update_plan {"plan":[{"step":"Peel","status":"in_progress"}]}',
    hasEffort: true,
    inBackground: (cmd) => `tool: exec_command ${JSON.stringify({ cmd, yield_time_ms: 250 })}`,
  },
  {
    fixture: claudeFixture,
    otherModel: 'claude-haiku-4-5',
    commandFile: '.claude/skills/greet/SKILL.md',
    todoPrompt:
      'tool: TaskCreate {"subject":"Peel","description":"All of it"}\ntool: TaskUpdate {"taskId":"1","status":"in_progress"}',
    hasEffort: true,
    inBackground: (command) => `tool: Bash ${JSON.stringify({ command, run_in_background: true })}`,
  },
  { fixture: geminiFixture, otherModel: 'gemini-2.5-flash' },
  {
    fixture: opencodeFixture,
    otherModel: 'scripted/other',
    commandFile: '.config/opencode/command/greet.md',
    todoPrompt: 'mcp: todowrite {"todos":[{"content":"Peel","status":"in_progress","priority":"high"}]}',
  },
];

function isAlive(pidFile: string): boolean {
  try {
    return process.kill(Number(readFileSync(pidFile, 'utf8')), 0);
  } catch {
    return false;
  }
}

for (const { fixture, otherModel, commandFile, inBackground, todoPrompt, hasEffort } of CASES) {
  const can = abilitiesOf(fixture.name, fixture.provider.capabilities);

  test(`${fixture.name}: one conversation with attachments, steering, a new model, a fork and a rewind`, async () => {
    const belay = await useFixture(fixture, (world) => {
      if (commandFile) world.write(join(world.home, commandFile), SKILL);
      if (fixture === claudeFixture) world.write(join(world.home, '.claude', 'settings.json'), '{"model":"sonnet"}');
      // These two offer their newest models no to-do list otherwise.
      if (fixture === claudeFixture) world.env.CLAUDE_CODE_ENABLE_TODO_TOOLS = '1';
      if (fixture === codexFixture) configureCodex(world, { tools: { update_plan: { enabled: true } } });
      const config = world.env.OPENCODE_CONFIG_CONTENT && JSON.parse(world.env.OPENCODE_CONFIG_CONTENT);
      if (!config) return;
      // OpenCode keeps attachments from a model that is not known to take them.
      const modalities = { input: ['text', 'image', 'pdf'], output: ['text'] };
      Object.assign(config.provider.scripted.models.test, { modalities, limit: { context: 200_000, output: 8000 } });
      world.env.OPENCODE_CONFIG_CONTENT = JSON.stringify(config);
    });
    const { call, settle, world } = belay;
    const git = (...args: string[]) => execFileSync('git', args, { cwd: world.project, env: world.env });
    git('init', '-q');
    git('-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '-q', '--allow-empty', '-m', 'Begin');
    const { id: provider } = fixture.provider;
    const requests = () => belay.model.requests.map((request) => JSON.stringify(request));
    const requestWith = (text: string) => requests().findLast((request) => request.includes(text));

    const attachments = [
      { name: 'dot.png', base64: PNG },
      { name: 'notes.txt', text: 'the password is swordfish' },
      ...(can.pdfs.how === 'native' ? [{ name: 'paper.pdf', base64: PDF }] : []),
    ];
    const start = { provider, cwd: world.project, prompt: 'say: apple', attachments, keepOpen: true };
    const { id } = await call('runs.start', start);
    const first = await settle(id);
    expect(first).toMatchObject({
      status: 'idle',
      context: { usedTokens: expect.any(Number), maxTokens: expect.any(Number) },
    });
    expect(requestWith('swordfish')).toContain(PNG.slice(0, 20));
    if (can.pdfs.how === 'native') expect(requestWith('swordfish')).toContain(PDF);

    // The card holds the turn open until the message is on its way.
    await call('runs.send', { id, prompt: 'run: touch banana' });
    const card = await belay.nextApproval(id);
    const steering = await call('runs.send', {
      id,
      prompt: 'say: cherry',
      attachments: [{ name: 'dot.gif', base64: GIF }],
      when: 'now',
    });
    expect(steering.messages).toMatchObject([{ stage: 'steering' }]);
    const steers = can.steer.how === 'native';
    if (steers) await call('approvals.decide', { id: card.id, decision: { verdict: 'allow' } });
    expect(await settle(id)).toMatchObject({ status: 'idle', messages: [], progress: { turns: steers ? 2 : 3 } });
    expect(requestWith('say: cherry')).toContain('touch banana');
    expect(requestWith('say: cherry')).toMatch(/image\/gif|(image\/png.*){2}/);
    const receipt = (await belay.events(id)).find((event) => event.type === 'prompt' && event.text === 'say: cherry');
    expect(receipt).toMatchObject(steers ? { turn: 2, steered: true } : { turn: 3 });
    expect(existsSync(join(world.project, 'banana'))).toBe(steers);

    if (commandFile) {
      expect(await call('runs.commands', { provider, cwd: world.project })).toContainEqual(
        expect.objectContaining({ name: 'greet' }),
      );
      await call('runs.send', { id, prompt: '/greet the moon', command: true });
      expect((await settle(id)).status).toBe('idle');
      expect(requestWith('the moon')).toContain('manner of a walrus');
    }
    if (fixture === claudeFixture) {
      const file = join(world.project, 'dot.png');
      writeFileSync(file, Buffer.from(PNG, 'base64'));
      await belay.send(id, `tool: Read ${JSON.stringify({ file_path: file })}`);
      const attachmentId = (await belay.events(id)).find((event) => event.type === 'image')?.image?.id ?? '';
      expect((await call('runs.attachment', { id, attachmentId })).content).toContain(PNG.slice(0, 20));
    }
    if (todoPrompt) expect((await belay.send(id, todoPrompt)).todos).toEqual([{ text: 'Peel', state: 'active' }]);

    for (const plan of fixture === claudeFixture ? [true, false] : []) {
      await call('runs.configure', { id, plan });
      await belay.send(id, `say: plan ${plan}`);
      expect(requestWith(`say: plan ${plan}`)).toContain('"model":"claude-sonnet');
    }
    if (hasEffort) {
      expect(requestWith('say: cherry')).not.toContain('"effort":"high"');
      await call('runs.send', { id, prompt: 'say: citron', effort: 'high' });
      expect(await settle(id)).toMatchObject({ status: 'idle', answer: 'citron' });
      expect(requestWith('say: citron')).toContain('"effort":"high"');
      await expect(call('runs.configure', { id, effort: null })).rejects.toThrow('keeps its last effort');
      await call('runs.configure', { id, model: otherModel, effort: null });
    }
    await call('runs.send', { id, prompt: 'say: damson', model: otherModel });
    expect(await settle(id)).toMatchObject({ status: 'idle', answer: 'damson' });
    expect(requestWith('say: damson')).toMatch(new RegExp(`("model":"|models/)${otherModel.split('/').at(-1)}`));
    await expect(call('runs.configure', { id, model: null })).rejects.toThrow('keeps its last model');

    if (inBackground) {
      const [server, awaited] = [join(world.project, 'server.pid'), join(world.project, 'awaited.pid')];
      await call('runs.send', { id, prompt: inBackground(`echo $$ > ${server}; exec sleep 300`) });
      await belay.decide(id, { verdict: 'allow' });
      await settle(id);
      await call('runs.send', { id, prompt: `run: echo $$ > ${awaited}; exec sleep 301` });
      await belay.decide(id, { verdict: 'allow' });
      await expect.poll(() => isAlive(server) && isAlive(awaited)).toBe(true);
      expect(await call('runs.interrupt', { id })).toMatchObject({ status: 'idle', interrupted: true });
      await expect.poll(() => isAlive(awaited)).toBe(false);
      const background = async () => (await call('runs.get', { id })).background ?? [];
      await expect.poll(background).toMatchObject([{ command: expect.stringContaining('sleep 300') }]);
      expect(isAlive(server)).toBe(true);
      expect((await belay.send(id, 'say: still there')).warnings.join()).not.toContain('sleep 300');
      await call('runs.stopCommand', { id, commandId: (await background())[0]?.id ?? '' });
      await expect.poll(async () => [isAlive(server), await background()]).toEqual([false, []]);
    }

    if (can.compact.how === 'native') {
      await call('runs.send', { id, prompt: '/compact', command: true });
      expect(await settle(id)).toMatchObject({ status: 'idle', error: null });
      await belay.send(id, 'say: elder');
      expect(requestWith('say: elder')).toMatch(/summary|What did we do so far/i);
      expect(requestWith('say: elder')).not.toMatch(/"text":"\/compact"/);
    } else
      await expect(call('runs.send', { id, prompt: '/compact', command: true })).rejects.toThrow(
        'cannot be told to compact',
      );

    const fork = await settle((await call('runs.fork', { id, turn: 1, prompt: 'say: fig', isolation: 'worktree' })).id);
    expect(fork).toMatchObject({ status: 'idle', error: null, answer: 'fig', forkedFrom: { runId: id, turn: 1 } });
    expect(fork.conversationId).not.toBe(first.conversationId);
    expect(requestWith('say: fig')).toContain('say: apple');
    expect(requestWith('say: fig')).not.toContain('banana');
    expect(requestWith('say: fig')?.includes('You are taking over')).toBe(can.fork.how !== 'native');

    if (can.fork.how !== 'native') return;
    await call('runs.stop', { id: fork.id });
    expect(await belay.send(fork.id, 'say: resumed')).toMatchObject({ error: null, answer: 'resumed' });
    expect(textOf(await call('runs.rewind', { id, turn: 3 }))).toBe('/greet the moon');
    expect(await belay.send(id, 'say: grape')).toMatchObject({ status: 'idle', answer: 'grape' });
    expect(requestWith('say: grape')).toContain('say: cherry');
    expect(requestWith('say: grape')).not.toMatch(/the moon|damson|You are taking over/);
  }, 150_000);
}
