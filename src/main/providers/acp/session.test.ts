import { PassThrough } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ASK_FIRST, READ_ONLY } from '../../../shared/access.ts';
import type { ApprovalRequest, Decision } from '../../../shared/approval.ts';
import type { AgentEvent } from '../../../shared/event.ts';
import { textMessage } from '../../../shared/message.ts';
import type { RunOptions } from '../../../shared/run.ts';
import type { Machine } from '../../machines/machine.ts';
import type { AgentProcess, ProcessExit } from '../../machines/process/cli.ts';
import { customAcpProvider } from '../custom/index.ts';
import type { SessionContext } from '../provider.ts';
import { INITIALIZE_DEADLINE_MS } from './connection.ts';
import { openAcpSession } from './session.ts';

interface Message {
  id?: number | string;
  method?: string;
  params?: { prompt?: { text: string }[] };
  result?: unknown;
}

interface Script {
  options?: Partial<RunOptions>;
  conversationId?: string;
  capabilities?: object;
  answers?: Record<string, () => unknown>;
  /** Without one, a card stays open until it is withdrawn. */
  decision?: Decision;
}

const FULL_AUTO = { sandbox: 'danger-full-access', approvals: 'auto' } as const;
const option = (optionId: string, kind: string) => ({ optionId, name: optionId, kind });
const USUAL = [option('always', 'allow_always'), option('once', 'allow_once'), option('no', 'reject_once')];
const COMMAND = { toolCallId: 't', kind: 'execute', title: 'Tidy up', rawInput: { command: 'rm x' } };
const selected = (optionId: string) => ({ outcome: { outcome: 'selected', optionId } });
const chunk = (text: string) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

/** An agent in memory, for what the real ones will not do. */
function scripted(script: Script = {}) {
  const received: Message[] = [];
  const events: AgentEvent[] = [];
  const cards: ApprovalRequest[] = [];
  const pending = new Map<unknown, (result: unknown) => void>();
  const exit = Promise.withResolvers<ProcessExit>();
  let deliver = (_message: unknown) => {};
  const say = (message: object) => deliver({ jsonrpc: '2.0', ...message });
  const answers: Record<string, () => unknown> = {
    initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true, ...script.capabilities } }),
    'session/new': () => ({ sessionId: 's' }),
    'session/prompt': () => ({ stopReason: 'end_turn' }),
    ...script.answers,
  };

  const child: AgentProcess = {
    pid: 1,
    stdin: new PassThrough(),
    async send(sent) {
      const message = sent as Message;
      received.push(message);
      const { id, method } = message;
      if (!method) pending.get(id)?.(message.result);
      else if (id !== undefined) say({ id, result: (await answers[method]?.()) ?? {} });
    },
    onMessage(receive) {
      deliver = receive;
    },
    onStderr() {},
    exited: exit.promise,
    kill: vi.fn(),
  };
  const machine = {
    files: { realPath: async (path: string) => path, kindOf: async (_path: string) => 'folder' },
  } as Machine;
  Object.assign(machine, { platform: 'linux' });
  const context: SessionContext = {
    cli: { path: 'agent', version: null, env: {}, home: '/home', spawn: () => child, exec: vi.fn(), machine },
    cwd: '/project',
    options: { access: ASK_FIRST, plan: false, addDirs: [], slashCommands: false, ...script.options },
    instructions: null,
    trusted: false,
    conversationId: script.conversationId ?? null,
    writeScratchFile: vi.fn(),
    isPlanning: () => false,
    access: () => context.options.access,
    setConversationId() {},
    report() {},
    emit: (event) => void events.push(event),
    async ask(request, withdrawn) {
      cards.push(request);
      if (!script.decision) await new Promise((resolve) => withdrawn?.addEventListener('abort', resolve));
      return script.decision ?? { verdict: 'deny' };
    },
  };
  const request = (method: string, params: object) =>
    new Promise((resolve) => {
      const id = `request-${pending.size}`;
      pending.set(id, resolve);
      say({ id, method, params: { sessionId: 's', ...params } });
    });

  return {
    answers,
    events,
    cards,
    request,
    exit: exit.resolve,
    child,
    received,
    open: () => openAcpSession(context, { label: 'Agent', args: [], signInHint: 'Sign in.' }),
    openCustom: () => customAcpProvider('mine', { command: 'agent', args: [], passEnv: [] }).open(context),
    update: (update: object, sessionId = 's') => say({ method: 'session/update', params: { sessionId, update } }),
    permit: (toolCall: object, options = USUAL) => request('session/request_permission', { toolCall, options }),
    methods: () => received.flatMap(({ method }) => method ?? []),
    prompts: () => received.flatMap(({ params }) => params?.prompt?.[0]?.text ?? []),
  };
}

async function afterOneTurn(script: Script) {
  const agent = scripted(script);
  const session = await agent.open();
  await session.runTurn(textMessage('go'));
  return { ...agent, session };
}

describe('permission requests', () => {
  test('are allowed once, and never always', async () => {
    const agent = await afterOneTurn({ decision: { verdict: 'allow' } });
    expect(await agent.permit(COMMAND)).toEqual(selected('once'));
    expect(agent.cards).toMatchObject([{ kind: 'command', command: 'rm x', toolId: 't' }]);
    const forEver = [option('always', 'allow_always'), option('never', 'reject_always')];
    expect(await agent.permit(COMMAND, forEver)).toEqual({ outcome: { outcome: 'cancelled' } });
  });

  test('that are really a question go to a person, even with full access', async () => {
    const decision: Decision = { verdict: 'allow', answers: { choice: ['Postgres'] } };
    const agent = await afterOneTurn({ decision, options: { access: FULL_AUTO } });
    const options = ['SQLite', 'Postgres', 'MySQL'].map((name) => option(name, 'allow_once'));
    expect(await agent.permit({ toolCallId: 'q', title: 'Which database?' }, options)).toEqual(selected('Postgres'));
    expect(agent.cards).toMatchObject([
      { kind: 'question', personOnly: true, questions: [{ text: 'Which database?' }] },
    ]);
  });

  test('in a read-only run are denied with no card, unless they only read', async () => {
    const agent = await afterOneTurn({ decision: { verdict: 'allow' }, options: { access: READ_ONLY } });
    expect(await agent.permit(COMMAND)).toEqual(selected('no'));
    expect(await agent.permit(COMMAND, [...USUAL, option('also', 'allow_once')])).toEqual(selected('no'));
    expect(await agent.permit({ toolCallId: 'm', title: 'deploy' })).toEqual(selected('no'));
    expect(agent.cards).toEqual([]);
    agent.update({ sessionUpdate: 'tool_call_update', toolCallId: 'm', status: 'failed' });
    const results = agent.events.flatMap((event) => (event.type === 'tool-result' ? event.status : []));
    expect(results).toEqual(['denied', 'denied', 'denied']);
    expect(await agent.permit({ toolCallId: 'r', kind: 'read', title: '.env' })).toEqual(selected('once'));
  });

  test('are withdrawn when their call ends or the turn is stopped', async () => {
    const agent = await afterOneTurn({});
    const answers = [agent.permit(COMMAND), agent.permit({ ...COMMAND, toolCallId: 'u' })];
    await expect.poll(() => agent.cards).toHaveLength(2);
    agent.update({ sessionUpdate: 'tool_call_update', toolCallId: 't', status: 'failed' });
    expect(await answers[0]).toEqual({ outcome: { outcome: 'cancelled' } });
    await agent.session.interrupt();
    expect(await answers[1]).toEqual({ outcome: { outcome: 'cancelled' } });
    expect(agent.methods()).toContain('session/cancel');
  });

  test('that a rule keeps denying pass its reason on only once', async () => {
    const agent = scripted({ decision: { verdict: 'deny', message: 'Never delete.' } });
    agent.answers['session/prompt'] = () => agent.permit(COMMAND).then(() => ({ stopReason: 'end_turn' }));
    expect(await (await agent.open()).runTurn(textMessage('go'))).toEqual({ ok: true });
    expect(agent.prompts()).toEqual(['go', expect.stringContaining('(rm x) was denied: Never delete.')]);
  });
});

test('a form is asked as questions, and answered with the values behind the labels', async () => {
  const answers = { colour: ['Red'], tags: ['a', 'b'], count: ['3'], sure: ['No'] };
  const agent = await afterOneTurn({ decision: { verdict: 'allow', answers } });
  const properties = {
    colour: { type: 'string', oneOf: [{ const: 'r', title: 'Red' }] },
    tags: { type: 'array', items: { enum: ['a', 'b'] } },
    count: { type: 'integer', title: 'How many?' },
    sure: { type: 'boolean' },
  };
  expect(await agent.request('elicitation/create', { message: 'Pick', requestedSchema: { properties } })).toEqual({
    action: 'accept',
    content: { colour: 'r', tags: ['a', 'b'], count: 3, sure: false },
  });
  const questions = [{ text: 'Pick' }, { multiple: true }, { text: 'How many?', freeText: true }, { freeText: false }];
  expect(agent.cards).toMatchObject([{ questions }]);
});

describe('resuming', () => {
  test('shows no replayed history, nothing of other sessions, and only the new cost', async () => {
    const agent = scripted({ conversationId: 's' });
    const cost = (amount: number) => agent.update({ sessionUpdate: 'usage_update', cost: { amount, currency: 'USD' } });
    agent.answers['session/load'] = () => void [agent.update(chunk('old')), cost(2)];
    agent.answers['session/prompt'] = () => {
      agent.update(chunk('foreign'), 'other');
      agent.update(chunk('new'));
      cost(3);
      return { stopReason: 'end_turn' };
    };
    await (await agent.open()).runTurn(textMessage('go'));
    expect(agent.events).toMatchObject([{ text: 'new' }, { usage: { costUsd: 1 } }]);
  });

  test.each<[string, Script]>([
    ['cannot load', { capabilities: { loadSession: false } }],
    ['opens another conversation', { answers: { 'session/load': () => ({ sessionId: 'fresh' }) } }],
    [
      'began it in another folder',
      {
        capabilities: { sessionCapabilities: { list: {} } },
        answers: { 'session/list': () => ({ sessions: [{ sessionId: 's', cwd: '/elsewhere' }] }) },
      },
    ],
  ])('is refused if the agent %s', async (_name, script) => {
    await expect(scripted({ conversationId: 's', ...script }).openCustom()).rejects.toMatchObject({
      kind: 'conversation',
    });
  });
});

test.each<[Partial<RunOptions>, string]>([
  [{ model: 'big' }, 'no model "big"'],
  [{ effort: 'high' }, 'no effort "high"'],
  [{ addDirs: ['/more'] }, 'takes no extra folders'],
])('an option that the agent lacks is refused by name: %o', async (options, message) => {
  await expect(scripted({ options }).openCustom()).rejects.toThrow(message);
});

describe('an agent from Settings', () => {
  const ended = { stopReason: 'end_turn' };
  const edit = { sessionUpdate: 'tool_call', toolCallId: 'e', kind: 'edit', locations: [{ path: 'a.ts' }] };

  test('that is unknown gets its likeliest asking mode and a label, and is stopped when it writes unasked', async () => {
    const availableModes = [{ id: 'ask' }, { id: 'careful', description: 'Ask before edits' }, { id: 'default' }];
    const modes = { currentModeId: 'ask', availableModes };
    const agent = scripted({
      decision: { verdict: 'allow' },
      answers: { 'session/new': () => ({ sessionId: 's', modes }) },
    });
    const session = await agent.openCustom();
    expect(agent.received.at(-1)).toMatchObject({ method: 'session/set_mode', params: { modeId: 'careful' } });
    expect(customAcpProvider('mine', { command: 'mine', args: [], passEnv: [] }).notice).toMatch(/^Unproven/);
    expect(agent.events).toEqual([]);

    agent.answers['session/prompt'] = async () => {
      agent.update({ ...COMMAND, sessionUpdate: 'tool_call', rawInput: { command: 'ls | wc' }, status: 'completed' });
      await agent.permit({ ...edit, toolCallId: 'any-write' });
      agent.update({ ...edit, status: 'completed' });
      return ended;
    };
    expect(await session.runTurn(textMessage('go'))).toEqual({ ok: true });

    agent.answers['session/prompt'] = () => new Promise(() => agent.update({ ...edit, status: 'completed' }));
    const failure = { message: expect.stringContaining('changed /project/a.ts without asking') };
    expect(await session.runTurn(textMessage('go'))).toMatchObject({ failure });
    expect(agent.child.kill).toHaveBeenCalled();
  });

  // As Copilot CLI 1.0.102 answered a scripted model.
  test('that is Copilot fails on an error that it sends as text, and has its running totals counted once', async () => {
    const configOptions = [
      { id: 'mode', options: [{ value: 'https://agentclientprotocol.com/protocol/session-modes#agent' }] },
      { id: 'allow_all', category: 'permissions', options: [{ value: 'on' }, { value: 'off' }] },
    ];
    const agent = scripted({
      answers: {
        initialize: () => ({ protocolVersion: 1, agentInfo: { name: 'Copilot' } }),
        'session/new': () => ({ sessionId: 's', configOptions }),
      },
    });
    const session = await agent.openCustom();
    expect(agent.received.at(-1)).toMatchObject({ params: { configId: 'allow_all', value: 'off' } });
    const turn = (total: number, ...said: string[]) => {
      agent.answers['session/prompt'] = () => {
        for (const text of said) agent.update(chunk(text));
        return { ...ended, usage: { inputTokens: total, outputTokens: total } };
      };
      return session.runTurn(textMessage('go'));
    };
    expect(await turn(10, 'Error: this is what the log says')).toEqual({ ok: true });
    const retry = 'Info: Request failed due to a transient API error. Retrying...';
    const rejected = await turn(10, retry, 'Error: Authentication failed with provider at http://x (HTTP 401).');
    expect(rejected).toMatchObject({ failure: { kind: 'signed-out' } });
    expect(await turn(25, 'Let me look.', 'Error: 400 Bad request')).toMatchObject({ failure: { kind: 'other' } });
    expect(agent.events.flatMap((event) => (event.type === 'usage' ? event.usage.inputTokens : []))).toEqual([
      10, 0, 15,
    ]);
    expect(agent.events.filter(({ type }) => type === 'notice')).toMatchObject([{ level: 'retry' }]);
  });
});

test('a leading slash reaches the agent as a command only if the run asks for that', async () => {
  for (const slashCommands of [true, false]) {
    const agent = scripted({ options: { slashCommands } });
    await (await agent.open()).runTurn(textMessage('/init'));
    expect(agent.prompts()[0]?.startsWith('/')).toBe(slashCommands);
  }
});

test.each(['max_tokens', 'max_turn_requests', 'refusal', 'cancelled', 'novel'])(
  '%s is no success',
  async (stopReason) => {
    const session = await scripted({ answers: { 'session/prompt': () => ({ stopReason }) } }).open();
    expect((await session.runTurn(textMessage('go'))).ok).toBe(false);
  },
);

test('an exit during a turn is a crash, with its last words', async () => {
  const agent = scripted();
  agent.answers['session/prompt'] = () => new Promise(() => agent.exit({ code: 3, signal: null, stderr: 'boom' }));
  const failure = { kind: 'crash', message: expect.stringContaining('boom') };
  expect(await (await agent.open()).runTurn(textMessage('go'))).toMatchObject({ failure });
});

test('an agent that never answers initialize is given up on', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  function initialize() {
    vi.advanceTimersByTime(INITIALIZE_DEADLINE_MS);
    return new Promise(() => {});
  }
  await expect(scripted({ answers: { initialize } }).open()).rejects.toThrow('did not answer');
});
