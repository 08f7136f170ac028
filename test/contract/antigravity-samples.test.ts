// Output of the real `agy`, recorded by other projects. It is theirs, so it is not part of this repository.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { localFiles } from '../../src/main/machines/local-machine.ts';
import { chunkText, PromptResult, SessionState, UpdateNotification } from '../../src/main/providers/acp/protocol.ts';
import { Translator } from '../../src/main/providers/acp/translator.ts';
import { standardUsage } from '../../src/main/providers/acp/usage.ts';
import { Quota, quotaWindows } from '../../src/main/providers/antigravity/account.ts';
import { acpDescriptor } from '../../src/main/providers/antigravity/acp-descriptor.ts';
import { chooseModel, describeModels, Models } from '../../src/main/providers/antigravity/models.ts';
import { Message } from '../../src/main/providers/antigravity/stream-protocol.ts';
import { StreamTranslator } from '../../src/main/providers/antigravity/stream-translator.ts';
import { Team } from '../../src/main/providers/antigravity/team.ts';
import { dataFolder } from '../../src/main/providers/antigravity/user-config.ts';
import { Tally } from '../../src/main/runs/tally.ts';
import { ASK_FIRST } from '../../src/shared/access.ts';
import type { AgentEvent } from '../../src/shared/event.ts';
import type { Run } from '../../src/shared/run.ts';
import { addUsage, NO_USAGE } from '../../src/shared/usage.ts';
import { useWorld } from '../support/host.ts';
import { REPO } from '../support/world.ts';

const FOLDER = process.env.BELAY_AGY_SAMPLES ?? join(REPO, '..', 'shared', 'providers', 'antigravity', 'samples');
if (!existsSync(FOLDER)) console.info('Skipped the recorded agy samples: set BELAY_AGY_SAMPLES to their folder.');

const read = (name: string) => readFileSync(join(FOLDER, name), 'utf8');
const lines = (name: string) =>
  read(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const only = <T extends AgentEvent['type']>(events: AgentEvent[], type: T) =>
  events.filter((event): event is Extract<AgentEvent, { type: T }> => event.type === type);
const textOf = (events: AgentEvent[]) =>
  only(events, 'text')
    .map(({ text }) => text)
    .join('');

function replayStream(name: string) {
  const translator = new StreamTranslator();
  const events: AgentEvent[] = [];
  const endings: string[] = [];
  for (const message of lines(name).map((line) => Message.parse(line))) {
    if (message.event === 'step_update') events.push(...translator.step(message.step_update));
    if (message.event !== 'result') continue;
    const end = translator.result(message.result);
    events.push(...end.events);
    endings.push(end.failure?.kind ?? 'ok');
  }
  expect(only(events, 'unknown')).toEqual([]);
  const usage = only(events, 'usage').reduce((sum, event) => addUsage(sum, event.usage), NO_USAGE);
  return { events, endings, usage, results: only(events, 'tool-result').map(({ status }) => status) };
}

async function replayAcp(name: string) {
  const options = { access: ASK_FIRST, plan: false, addDirs: [], slashCommands: false };
  const descriptor = acpDescriptor({ cwd: '/', options, instructions: null, emit() {} }, localFiles);
  const translator = new Translator('/', descriptor, 'm');
  const updates = lines(name)
    .flatMap((line) => UpdateNotification.safeParse(line).data?.params.update ?? [])
    .flatMap((update) => descriptor.rewrite?.(update) ?? []);
  const { stopReason, usage } = PromptResult.parse(lines(name).at(-1).result);
  const chunks = updates.flatMap((update) => chunkText(update, 'agent_message_chunk') ?? []);
  const failure = await descriptor.judgeTurn?.({ stopReason, usage, chunks });
  return { events: updates.flatMap((update) => translator.translate(update)), failure, usage };
}

function sampleTeam() {
  const { home, write } = useWorld();
  const run = { subAgents: [], denied: [], progress: {}, usage: NO_USAGE } as unknown as Run;
  const tally = new Tally(run);
  const team = new Team({ files: localFiles, home, cwd: '/', toolsAreLive: false });
  team.reportTo((event) => tally.add(event, 0));
  return {
    team,
    place: (id: string, transcript: string) =>
      write(join(dataFolder(home), 'brain', id, '.system_generated', 'logs', 'transcript.jsonl'), transcript),
    tree: () => team.look('root').then(() => run.subAgents),
  };
}

describe.skipIf(!existsSync(FOLDER))('recorded output of agy', () => {
  test.each([
    ['stream-multi-turn', ['ok', 'ok'], []],
    ['stream-subagents', ['ok'], ['ok']],
    ['stream-soft-denied', ['denied'], ['ok', 'denied']],
    ['stream-interrupted', ['stopped'], ['failed']],
    ['stream-signed-out', ['signed-out'], []],
    ['stream-unknown-conversation', ['ok'], []],
  ])('%s ends as %j, with its own text and tokens', (name, endings, results) => {
    const replay = replayStream(`${name}.ndjson`);
    expect(replay).toMatchObject({ endings, results });
    const recorded = lines(`${name}.ndjson`).flatMap(({ result }) => result ?? []);
    const { input_tokens, output_tokens } = recorded.at(-1).usage;
    expect(replay.usage).toMatchObject({ inputTokens: input_tokens, outputTokens: output_tokens });
    expect(textOf(replay.events)).toBe(recorded.map(({ response }) => response).join(''));
  });

  test('a hook that allows and denies', () => {
    expect(replayStream('steps-hook-allow-deny.ndjson').results).toEqual(['ok', 'denied']);
  });

  test('sub-agents run after their launch, until their transcript ends', async () => {
    const { team, place, tree } = sampleTeam();
    const { events } = replayStream('stream-subagents.ndjson');
    const [first = ''] = only(events, 'sub-agent').map(({ id }) => id);
    for (const event of events) team.hear(event);
    const transcript = read('transcript-child.jsonl').trimEnd();
    place(first, transcript.slice(0, -20));
    const working = { name: 'Researcher A', role: 'research', state: 'running', steps: 2, action: 'tool send_message' };
    expect(await tree()).toMatchObject([working, { name: 'Researcher B', state: 'running', steps: 0 }]);
    place(first, transcript);
    expect(await tree()).toMatchObject([{ state: 'succeeded', steps: 2, tokens: null }, { state: 'running' }]);
  });

  test('transcripts alone give the tree', async () => {
    const { place, tree } = sampleTeam();
    place('root', read('transcript-parent-two-children.jsonl'));
    const [a = '', b = ''] = (await tree()).map(({ id }) => id);
    place(a, read('transcript-parent-child-idle.jsonl'));
    expect(await tree()).toMatchObject([
      { id: expect.stringMatching(/^ed91d225/), parentId: null, name: 'Subagent A Shell Runner', state: 'succeeded' },
      { id: b, parentId: null, name: 'Subagent B Shell Runner', state: 'running' },
      { id: expect.stringMatching(/^31be9a4c/), parentId: a, state: 'succeeded' },
    ]);
  });

  test('quota and models', () => {
    const windows = quotaWindows(Quota.parse(lines('stream-usage-command.ndjson')[0].command.data));
    expect(windows.map(({ usedPercent }) => usedPercent)).toEqual([0.3, 0, 0, 0]);
    expect(describeModels(Models.parse(JSON.parse(read('models.synthetic.json')).command.data))).toHaveLength(2);

    const { models, configOptions } = SessionState.parse(lines('acp-command-turn.jsonl')[1].result);
    const families = models?.availableModels.map(({ modelId }) => chooseModel({ model: modelId }).family);
    expect([...new Set(families)]).toEqual(configOptions?.[0]?.options.map(({ value }) => value));
  });

  test('a command over ACP', async () => {
    const { events, failure, usage } = await replayAcp('acp-command-turn.jsonl');
    expect(failure).toBeNull();
    expect(only(events, 'unknown')).toEqual([]);
    const [call] = only(events, 'tool-call');
    expect(call?.kind).toBe('run');
    const output = `${call?.title.replace('echo ', '')}\r\n`;
    expect(only(events, 'tool-result')).toMatchObject([{ status: 'ok', exitCode: 0, output }]);
    const counted = standardUsage(usage, null);
    expect(counted && counted.inputTokens + counted.outputTokens).toBe(usage?.totalTokens);
  });

  test('a failed turn over ACP, which ends like a finished one', async () => {
    const { events, failure } = await replayAcp('acp-failed-turn.jsonl');
    expect(failure).toMatchObject({ kind: 'other', message: expect.stringContaining('500') });
    expect(textOf(events)).toBe('');
  });
});
