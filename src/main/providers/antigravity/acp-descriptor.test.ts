import { expect, test } from 'vitest';
import { ASK_FIRST } from '../../../shared/access.ts';
import type { AgentEvent } from '../../../shared/event.ts';
import { localFiles } from '../../machines/local-machine.ts';
import { acpDescriptor } from './acp-descriptor.ts';

async function turn(said: string[], outputTokens?: number) {
  const notices: AgentEvent[] = [];
  const options = { access: ASK_FIRST, plan: false, addDirs: [], slashCommands: false };
  const descriptor = acpDescriptor(
    { cwd: '/', options, instructions: null, emit: (event) => notices.push(event) },
    localFiles,
  );
  const chunks = said.filter((text) =>
    descriptor.rewrite?.({ sessionUpdate: 'agent_message_chunk', content: { text } }),
  );
  const usage = outputTokens === undefined ? undefined : { inputTokens: 1, outputTokens };
  const failure = await descriptor.judgeTurn?.({ stopReason: 'end_turn', usage, chunks });
  return { kind: failure?.kind, chunks, notices };
}

test('an error that ends the turn fails it, also after paid steps', async () => {
  expect(await turn(['Let me look.', '\n⚠ agent error: dial tcp: no such host\n'], 50)).toMatchObject({
    kind: 'network',
    chunks: ['Let me look.'],
  });
});

test('an error that the agent gets past is a warning', async () => {
  expect(await turn(['\n⚠ model error, retrying\n', 'Done.'], 50)).toEqual({
    kind: undefined,
    chunks: ['Done.'],
    notices: [{ type: 'notice', level: 'warning', text: 'model error, retrying' }],
  });
});

test("tells the CLI's words from the model's by whether they cost tokens", async () => {
  expect((await turn(['\n⚠ Something new'])).kind).toBe('other');
  expect((await turn(['Your quota is spent.'])).kind).toBe('quota');
  expect((await turn(['\n⚠ Back up first'], 5)).kind).toBeUndefined();
  expect((await turn(['Your quota is spent.'], 5)).kind).toBeUndefined();
});
