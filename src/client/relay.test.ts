import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Relay } from './relay.ts';

interface Line {
  id?: number | string | null;
  method?: string;
  params?: { requestId?: number; clientInfo?: string };
  result?: { isError?: boolean; structuredContent?: { error: string } };
  error?: { message: string };
}

/** A relay between a client and a series of hosts, which do only what the test tells them to. */
function rig() {
  const heard: Line[] = [];
  const hosts: { got: Line[]; owed: Line[]; version: number }[] = [];
  const state = { link: 'none' as 'none' | 'sought' | 'up' | 'dead', searches: 0, hungUp: false, version: 1 };
  const relay = new Relay({
    toClient: (line) => void heard.push(JSON.parse(line)),
    toHost(line) {
      expect(['up', 'dead']).toContain(state.link);
      if (state.link === 'dead') return false;
      expect(state.hungUp).toBe(false);
      const message: Line = JSON.parse(line);
      hosts.at(-1)?.got.push(message);
      if (message.id !== undefined) hosts.at(-1)?.owed.push(message);
      return true;
    },
    findHost() {
      expect(state.link).toBe('none');
      Object.assign(state, { link: 'sought', searches: state.searches + 1 });
    },
    hangUp: () => void Object.assign(state, { hungUp: true }),
  });
  const send = (message: Line) => relay.fromClient(JSON.stringify(message));
  const when = (links: string[], link: typeof state.link, act: () => void) => () => {
    if (!links.includes(state.link)) return;
    state.link = link;
    act();
  };
  const host = {
    found: when(['sought'], 'up', () => {
      state.hungUp = false;
      hosts.push({ got: [], owed: [], version: state.version });
      relay.hostFound();
    }),
    unreachable: when(['sought'], 'none', () => relay.hostUnreachable('No disk.')),
    /** It is gone, and the relay has yet to be told. */
    dies: when(['up'], 'dead', () => {}),
    lost: when(['up', 'dead'], 'none', () => relay.hostLost()),
    upgraded: () => void state.version++,
    answers(which = 0) {
      const current = state.link === 'up' ? hosts.at(-1) : undefined;
      const [request] = current?.owed.splice(which % current.owed.length, 1) ?? [];
      if (!current || !request || current.got.some(({ params }) => params?.requestId === request.id)) return;
      relay.fromHost(JSON.stringify({ id: request.id, result: { version: current.version } }));
    },
  };
  function settle() {
    if (state.link === 'dead') host.lost();
    host.found();
    while (state.link === 'up' && hosts.at(-1)?.owed.length) host.answers();
  }
  relay.start();
  send({ id: 0, method: 'initialize', params: { clientInfo: 'ide' } });
  return { relay, heard, hosts, state, send, host, settle };
}

const step = fc.oneof(
  fc.record({ ask: fc.constantFrom('tools/call', 'tools/call', 'tools/list', 'ping') }),
  fc.record({ cancel: fc.nat() }),
  fc.record({ answer: fc.nat() }),
  {
    weight: 2,
    arbitrary: fc.record({ host: fc.constantFrom('found', 'found', 'unreachable', 'dies', 'lost', 'upgraded') }),
  },
);

test('whatever becomes of its hosts, each request is answered once, and no call is made twice or misreported', () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), fc.boolean(), (steps, closesStdin) => {
      const { relay, heard, hosts, state, send, host, settle } = rig();
      settle();
      send({ method: 'notifications/initialized' });
      const methods = ['initialize'];
      const cancelled = new Set<number>();
      const answersTo = (id: number) => heard.filter((line) => line.id === id);
      for (const each of steps) {
        if ('ask' in each) send({ id: methods.push(each.ask) - 1, method: each.ask });
        else if ('answer' in each) host.answers(each.answer);
        else if ('host' in each) host[each.host]();
        else if (answersTo(each.cancel % methods.length).length === 0) {
          cancelled.add(each.cancel % methods.length);
          send({ method: 'notifications/cancelled', params: { requestId: each.cancel % methods.length } });
        }
      }
      if (closesStdin) relay.clientDone();
      settle();

      if (state.link === 'up') expect(state.hungUp).toBe(closesStdin);
      expect(heard.filter(({ id }) => typeof id === 'string')).toEqual([]);
      for (const [id, method] of methods.entries()) {
        expect(answersTo(id)).toHaveLength(cancelled.has(id) ? 0 : 1);
        if (method !== 'tools/call') continue;
        const made = hosts.flatMap(({ got }) => got).filter((line) => line.id === id).length;
        const error = answersTo(id)[0]?.result?.structuredContent?.error ?? '';
        if (cancelled.has(id)) expect(made).toBeLessThan(2);
        else expect(made).toBe(error.includes('was not made') ? 0 : 1);
      }
      for (const { got } of hosts.filter((each) => each.got.length > 1)) {
        expect(got.slice(0, 2)).toMatchObject([
          { params: { clientInfo: 'ide' } },
          { method: 'notifications/initialized' },
        ]);
      }
    }),
    { numRuns: 500 },
  );
});

test('what an idle client sends starts no host, and its next call learns of an upgrade', () => {
  const { relay, heard, state, send, host, settle } = rig();
  send({ id: 1, method: 'tools/list' });
  settle();
  host.lost();
  send({ id: 2, method: 'ping' });
  send({ id: 3, method: 'tools/list' });
  send({ method: 'notifications/roots/list_changed' });
  relay.fromClient('garbage');
  expect(heard.slice(2)).toMatchObject([{ id: 2, result: {} }, { id: 3, result: { version: 1 } }, { id: null }]);
  expect(state.searches).toBe(1);

  host.upgraded();
  send({ id: 4, method: 'tools/call' });
  settle();
  expect(heard.slice(5)).toMatchObject([
    { method: 'notifications/tools/list_changed' },
    { id: 4, result: { version: 2 } },
  ]);
});

test('a handshake that a host dies over goes to the next, but not for ever', () => {
  const { heard, hosts, state, host } = rig();
  while (state.link === 'sought') {
    host.found();
    host.lost();
  }
  expect(hosts.map(({ got }) => got[0]?.method)).toEqual(Array(5).fill('initialize'));
  expect(heard).toMatchObject([{ id: 0, error: { message: expect.stringContaining('keeps stopping') } }]);
});
