import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ASK_FIRST, READ_ONLY } from '../../shared/access.ts';
import type { Decision } from '../../shared/approval.ts';
import { type Message, textMessage, textOf } from '../../shared/message.ts';
import { type EndedStatus, hasEnded } from '../../shared/run-status.ts';
import { Settings } from '../../shared/settings.ts';
import { Inbox } from '../approvals/inbox.ts';
import { Topics } from '../callers/topics.ts';
import { UndoNews } from '../projects/undo/news.ts';
import { openDatabase } from '../storage/database.ts';
import { DecisionLog } from '../storage/decision-log.ts';
import { Redactor } from '../storage/masking/redact.ts';
import { RunStore } from '../storage/run-store.ts';
import { MIGRATIONS } from '../storage/schema.ts';
import { draftRun } from './draft.ts';
import { Journal } from './journal.ts';
import { LiveRun } from './live-run.ts';
import { Outbox } from './outbox.ts';
import { Reports } from './reports.ts';
import type { RunProcessPlan } from './run-process.ts';
import { outcomeOfFailure } from './tally.ts';
import { TurnQueue } from './turn-queue.ts';

// The real state machine, queue, inbox and store, with agents that the test moves by hand, beside a simple model.

const SLOTS = 2;
const provider = { id: 'fake', label: 'Fake', capabilities: { options: [] }, refuseAccess: () => null } as never;
const settle = () => new Promise(setImmediate);

class Agent {
  turn?: PromiseWithResolvers<object>;
  closing?: PromiseWithResolvers<void>;
  gone = false;
  link: Pick<RunProcessPlan, 'context' | 'lost'>;
  prompts: string[];

  constructor(link: Agent['link'], prompts: string[]) {
    this.link = link;
    this.prompts = prompts;
  }

  runTurn(_ready: unknown, converse: (prompt: (message: Message) => unknown) => unknown) {
    return converse((message) => this.prompt(textOf(message)));
  }

  prompt(prompt: string) {
    expect([this.turn, this.closing]).toEqual([undefined, undefined]);
    this.prompts.push(prompt);
    this.link.context.setConversationId('c');
    this.turn = Promise.withResolvers();
    return this.turn.promise;
  }

  close() {
    this.closing ??= Promise.withResolvers();
    return this.closing.promise;
  }
}

async function makeSystem(keepOpen: boolean[]) {
  const database = openDatabase(':memory:', MIGRATIONS);
  const [topics, store, log] = [new Topics(), new RunStore(database), new DecisionLog(database)];
  const journal = new Journal(store, '', topics);
  const queue = new TurnQueue(
    () => SLOTS,
    () => {},
  );
  const inbox = new Inbox({ log, topics, redact: String, rule: () => null });
  const redactor = new Redactor({});
  const outbox = new Outbox(store.messages, journal, redactor);
  const parts = {
    outbox,
    reports: new Reports(store.reports, journal),
    journal,
    queue,
    inbox,
    topics,
    redactor,
    settings: { values: Settings.parse({ timeoutSec: 0 }) },
    providers: { isPausedFor: () => false, noteSignIn() {} },
    variables: { usesHostAccount: () => true },
    tracker: { async turnBegins() {}, turnEnded() {}, takeDisplaced: () => [] },
    undoNews: new UndoNews({ add: () => 0, ofRun: () => [], setTold() {} }),
    projects: { levelsOf: () => [undefined] },
    budgets: { exhausted: () => null },
    busyDelegates: () => [],
    retired() {},
  };
  const context = {
    provider,
    role: undefined,
    machine: { privateFolder: '/data', keptFolder: '/data' } as never,
    starter: IDE,
    parentId: null,
    redact: String,
  };
  const drafts = keepOpen.map((open, index) => {
    const { sandbox } = index < 2 ? ASK_FIRST : READ_ONLY;
    return draftRun({ provider: '', prompt: 'p', cwd: import.meta.dirname, sandbox, keepOpen: open }, context);
  });
  const runs = (await Promise.all(drafts)).map((draft, index) => {
    const run = journal.create(draft);
    const model = {
      agents: [] as Agent[],
      received: [] as string[],
      /** Sent and not yet delivered, with whether each still needs a person's grant. */
      unsent: [] as { text: string; gated: boolean }[],
      /** Those that an ending left undelivered. */
      kept: [] as string[],
      /** The first cause of ending since the last message. */
      ending: undefined as EndedStatus | undefined,
      writes: index < 2,
    };
    const startProcess = (_run: unknown, _provider: unknown, link: Agent['link']) => {
      expect(model.agents.every(({ gone }) => gone)).toBe(true);
      model.agents.push(new Agent(link, model.received));
      return model.agents.at(-1);
    };
    return Object.assign(model, { live: new LiveRun(run, provider, [], { ...parts, startProcess } as never) });
  });
  function send({ live }: (typeof runs)[number], text: string, gated: boolean) {
    const message = textMessage(text);
    outbox.add(live.run, message, IDE);
    live.dispatch({ type: 'message', message: { ...message, needsGrant: gated ? IDE : null } });
  }
  return { send, runs, inbox, log, queue, journal, store, database };
}

const IDE = { id: 'mcp 1', kind: 'mcp', name: 'ide' } as const;
const ACTIONS = ['send', 'send', 'send-gated', 'ask', 'ask', 'allow', 'allow', 'deny', 'take-back'] as const;
const ENDINGS = ['answer', 'answer', 'fail', 'crash', 'stop', 'finish', 'exit', 'exit'] as const;
const step = fc.record({ run: fc.nat(3), action: fc.constantFrom(...ACTIONS, ...ENDINGS) });

test('runs and approvals keep their promises in any order of events', async () => {
  const seen = new Set<string>();
  const property = async (keepOpen: boolean[], steps: { run: number; action: string }[]) => {
    const system = await makeSystem(keepOpen);
    const { runs, inbox } = system;
    const asks: { decision?: Decision; takeBack: AbortController; allowed: boolean; id?: number }[] = [];
    let serial = 0;

    async function act(model: (typeof runs)[number], action: string) {
      const { live } = model;
      const agent = model.agents.findLast(({ gone }) => !gone);
      const working = agent?.turn && !agent.closing ? agent : undefined;
      const card = inbox.pending.find(({ runId }) => runId === live.run.id);
      const wasIdle = live.run.status === 'idle';
      const end = (status: EndedStatus) => {
        model.ending ??= status;
        model.kept.push(...model.unsent.map(({ text }) => text));
        model.unsent = [];
      };
      const endTurn = (result: object) => {
        agent?.turn?.resolve(result);
        if (agent) agent.turn = undefined;
      };

      if (action.startsWith('send') && !live.isStopping) {
        const message = { text: `m${++serial}`, gated: action === 'send-gated' };
        model.ending = undefined;
        model.unsent.push(message);
        system.send(model, message.text, message.gated);
      } else if (action === 'ask' && agent) {
        const ask: (typeof asks)[number] = { takeBack: new AbortController(), allowed: false };
        const before = inbox.pending.length;
        void agent.link.context.ask({ kind: 'tool', tool: 't', input: '' }, ask.takeBack.signal).then((decision) => {
          ask.decision = decision;
        });
        expect(inbox.pending.length).toBe(before + (working ? 1 : 0));
        asks.push(Object.assign(ask, { id: working && inbox.pending.at(-1)?.id }));
      } else if ((action === 'allow' || action === 'deny') && card) {
        if (card.request.kind !== 'access') {
          for (const ask of asks) ask.allowed ||= ask.id === card.id && action === 'allow';
        } else if (action === 'deny') end('blocked');
        else for (const message of model.unsent) message.gated = false;
        inbox.decide(card.id, { verdict: action }, 'test');
        expect(() => inbox.decide(card.id, { verdict: 'allow' }, 'late')).toThrow('no longer waits');
      } else if (action === 'take-back') {
        asks.find(({ id }) => id === card?.id)?.takeBack.abort();
      } else if (action === 'answer') {
        agent?.link.context.emit({ type: 'text', id: `a${++serial}`, text: 'Done.' });
        if (working && model.unsent.length === 0 && !live.run.keepOpen) end('succeeded');
        endTurn({ ok: true });
      } else if (action === 'fail') {
        if (working) end('failed');
        endTurn({ ok: false, failure: { kind: 'network', message: 'down' } });
      } else if (action === 'crash' && agent && !agent.closing) {
        end('failed');
        agent.link.lost({ kind: 'crash', message: 'killed' });
      } else if (action === 'stop') {
        end(wasIdle ? 'succeeded' : 'cancelled');
        live.dispatch({ type: 'stop', outcome: outcomeOfFailure({ kind: 'stopped', message: 'stop' }) });
      } else if (action === 'finish') {
        if (wasIdle) end('succeeded');
        live.dispatch({ type: 'finish' });
      } else if (action === 'exit' && agent?.closing) {
        agent.gone = true;
        agent.closing.resolve();
      }
      await settle();
      check();
    }

    function check() {
      for (const model of runs) {
        // Each prompt reaches the agent at most once, in order, and never before its grant.
        for (const text of model.received.splice(0)) expect(model.unsent.shift()).toEqual({ text, gated: false });
        const stored = system.store.get(model.live.run.id);
        const cards = inbox.pending.filter(({ runId }) => runId === stored?.id);
        const status = stored?.status ?? 'queued';
        seen.add(status);
        expect(status === 'waiting').toBe(cards.length > 0);
        if (model.live.isStopping) expect(status).toBe('running');
        else expect(hasEnded(status) ? status : undefined).toBe(model.ending);
        // No message is lost: each is delivered, queued or kept as unsent.
        const held = (wanted: string) =>
          stored?.messages.filter(({ state }) => state === wanted).map((it) => it.preview);
        if (!model.live.isStopping)
          expect([held('unsent'), held('queued')]).toEqual([model.kept, model.unsent.map(({ text }) => text)]);
        expect(stored?.error !== null).toBe(hasEnded(status) && status !== 'succeeded');
      }
      const busy = runs.filter(({ agents }) => agents.some(({ turn, gone }) => turn && !gone));
      expect(busy.length).toBeLessThanOrEqual(SLOTS);
      expect(busy.filter(({ writes }) => writes).length).toBeLessThanOrEqual(1);
      for (const ask of asks) {
        expect(ask.decision === undefined).toBe(inbox.pending.some(({ id }) => id === ask.id));
        expect(ask.decision?.verdict === 'allow').toBe(ask.allowed);
      }
    }

    try {
      for (const model of runs) {
        model.unsent.push({ text: 'first', gated: false });
        system.send(model, 'first', false);
      }
      check();
      for (const { run, action } of steps) await act(runs[run] as (typeof runs)[number], action);
      // With willing people and agents everything ends: no order of events may deadlock.
      for (let round = 0; round < 40 && system.store.live().length + system.queue.load.used > 0; round++) {
        for (const model of runs) for (const action of ['allow', 'answer', 'finish', 'exit']) await act(model, action);
      }
      expect([system.store.live(), inbox.pending]).toEqual([[], []]);
      expect(system.queue.load).toMatchObject({ used: 0, queued: 0 });
      expect(system.log.withdrawOpen('')).toEqual([]);
    } finally {
      system.journal.close();
      system.database.close();
    }
  };

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const fourFlags = fc.array(fc.boolean(), { minLength: 4, maxLength: 4 });
  await fc.assert(fc.asyncProperty(fourFlags, fc.array(step, { maxLength: 70, size: 'max' }), property), {
    numRuns: 200,
  });
  expect([...seen].sort()).toEqual('blocked cancelled failed idle queued running succeeded waiting'.split(' '));
});
