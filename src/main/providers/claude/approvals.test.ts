import { expect, test, vi } from 'vitest';
import { ASK_FIRST } from '../../../shared/access.ts';
import type { AgentProcess, Cli } from '../../machines/process/cli.ts';
import type { SessionContext } from '../provider.ts';
import { Approvals } from './approvals.ts';
import { Commands } from './commands.ts';
import { Connection } from './connection.ts';

/** Requests that the real CLI makes only in rare cases, played through a connection. */
function setUp(decide: SessionContext['ask'] = async () => ({ verdict: 'allow' })) {
  const [ask, send, onMessage] = [vi.fn(decide), vi.fn(), vi.fn<AgentProcess['onMessage']>()];
  const child = { send, onMessage, onStderr() {}, exited: new Promise(() => {}) };
  const cli = { spawn: () => child, env: {}, home: '/home', machine: {} } as unknown as Cli;
  const context = { cli, ask, cwd: '/project', access: () => ASK_FIRST, options: { access: ASK_FIRST } };
  const sandbox = {
    prepare: async () => ({ boundary: null, isSandboxed: false, mayLeave: true, askRules: [] }),
    forgetFiles() {},
  };
  const approvals = new Approvals(
    { ...context, isPlanning: () => false } as unknown as SessionContext,
    sandbox,
    new Commands('linux'),
  );
  new Connection(cli, []).listener = { message() {}, request: (...args) => approvals.answer(...args) };
  const receive = (line: object) => onMessage.mock.calls[0]?.[0](line);
  async function request(body: object) {
    send.mockClear();
    receive({ type: 'control_request', request_id: 'r', request: body });
    await expect.poll(() => send.mock.calls.length).toBe(1);
    return send.mock.calls[0]?.[0].response;
  }
  return { ask, send, receive, request };
}

const call = { tool_name: 'Bash', tool_use_id: 't' };
const hook = { subtype: 'hook_callback', input: { ...call, tool_input: { command: 'make' }, cwd: '/project' } };
const prompt = { subtype: 'can_use_tool', ...call, input: { command: 'make' } };

test("asks once for a call, and saves none of the CLI's suggestions", async () => {
  const { ask, request } = setUp();
  await request(hook);
  const { response } = await request({ ...prompt, permission_suggestions: [{ destination: 'localSettings' }] });
  expect(response).toEqual({ behavior: 'allow', updatedInput: { command: 'make' } });
  expect(ask).toHaveBeenCalledTimes(1);
});

test.each([
  [
    { default_to_no: true, decision_reason: '\x1b[31mRisky' },
    { personOnly: true, reason: 'Risky' },
  ],
  [{ suppress_always_allow_rule: true }, { personOnly: true }],
  [{ input: { command: 'make install' } }, { command: 'make install' }],
])('asks again when the CLI then says %j', async (fields, card) => {
  const { ask, request } = setUp();
  await request(hook);
  await request({ ...prompt, ...fields });
  expect(ask.mock.calls[1]?.[0]).toMatchObject(card);
});

test('withdraws the card of a request that the CLI takes back', async () => {
  const { ask, receive } = setUp(() => new Promise(() => {}));
  receive({ type: 'control_request', request_id: 'r', request: hook });
  await expect.poll(() => ask.mock.calls[0]?.[1]?.aborted).toBe(false);
  receive({ type: 'control_cancel_request', request_id: 'r' });
  expect(ask.mock.calls[0]?.[1]?.aborted).toBe(true);
});

test('answers a request that it cannot read with an error', async () => {
  expect(await setUp().request({ subtype: 'elicitation' })).toMatchObject({ subtype: 'error', request_id: 'r' });
});
