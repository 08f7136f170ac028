import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PAIRING_MS } from '../../src/main/remote/pairing.ts';
import { READ_ONLY, SANDBOXED } from '../../src/shared/access.ts';
import { digestOfCard } from '../../src/shared/remote.ts';
import { puppetHost } from '../host/puppet-host.ts';
import { mcpClient } from '../support/belay.ts';
import { makeCertificate, startPushService } from '../support/push-service.ts';
import { knock, makeDevice, ORIGIN, offerLink, remoteHost } from './support.ts';

const ALLOW = { verdict: 'allow' } as const;
const WIDE = { sandbox: 'danger-full-access', approvals: 'auto' } as const;

test('a code pairs one device, once, in time, and only with the word of the person', async () => {
  const { call, port, pair } = await remoteHost();
  const [phone, other] = [makeDevice(port), makeDevice(port)];
  const link = await offerLink(call);
  expect(link).toMatch(`${ORIGIN}/#pair=`);
  expect((await other.scan(`${link}x`)).status).toBe(401);
  expect((await makeDevice(port, 'you\u202e').scan(link)).error).toMatch('plain name');
  const { digits } = await phone.scan(link);
  expect((await other.scan(link)).status).toBe(401);
  expect(await call('pairing.get')).toMatchObject({ state: 'asking', name: 'Pixel', digits });
  await expect(phone.call('approvals.pending')).rejects.toThrow('Confirm this device');
  await expect(call('pairing.confirm', { digits: 'other', cardsOnly: false })).rejects.toThrow('no longer waits');
  await call('pairing.cancel');
  await expect(phone.call('approvals.pending')).rejects.toThrow('not paired');

  const late = await offerLink(call);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + PAIRING_MS);
  expect((await phone.scan(late)).error).toMatch('expired');
  clock.mockRestore();

  await pair();
  expect(await (await pair()).call('device.get')).toMatchObject({ name: 'Pixel 2', cardsOnly: false });
});

test('a stranger gets the shell and nothing else, and cannot lock a device out', async () => {
  const { port, pair, call } = await remoteHost();
  const phone = await pair();
  await phone.call('runs.list', {});
  expect(await knock(port, '/')).toMatchObject({
    status: 200,
    text: expect.stringContaining('<div id="root">'),
    headers: { 'content-security-policy': expect.stringContaining("frame-ancestors 'none'") },
  });
  for (const path of ['/../main/belay.cjs', '/assets/..%2f..%2frenderer/index.html', '/devices.json', '/api/call'])
    expect((await knock(port, path)).status, path).toBe(404);
  for (const Host of ['elsewhere.test', `127.0.0.1:${port}`])
    expect((await knock(port, '/', undefined, { Host })).status).toBe(421);

  const body = phone.bodyOf('approvals.pending');
  const statusWith = async (headers: Record<string, string>) => (await phone.post('/api/call', body, headers)).status;
  expect(await statusWith({ Origin: 'https://elsewhere.test' })).toBe(403);
  expect(await statusWith({ Host: 'elsewhere.test' })).toBe(421);
  expect(await statusWith({ 'Belay-Signature': makeDevice(port).signatureOf(body) })).toBe(401);
  expect(await statusWith({ 'Belay-Signature': phone.signatureOf(`${body} `) })).toBe(401);
  expect((await knock(port, '/api/call', body)).status).toBe(401);
  expect((await knock(port, '/api/pair', 'x'.repeat(3000))).status).toBe(413);
  expect((await knock(port, '/api/pair', '{')).status).toBe(400);
  expect((await phone.post('/api/call', 'x'.repeat(300_000)).catch(() => ({ status: 413 }))).status).toBe(413);

  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now());
  const flood = await Promise.all(Array.from({ length: 30 }, () => knock(port, '/api/call', body)));
  expect(flood.some(({ status }) => status === 429)).toBe(true);
  expect(await statusWith({})).toBe(200);
  clock.mockRestore();

  await call('remote.turnOff');
  await expect(knock(port, '/')).rejects.toThrow('ECONNREFUSED');
});

test('an answer is for the request that was shown, counts once, and is logged by name', async () => {
  const { world, host, call, pair, start, nextApproval, settle } = await remoteHost();
  const phone = await pair();
  const { id } = await start('run: touch one\nrun: touch two');
  await nextApproval(id);
  const [card] = await phone.call('approvals.pending');
  await expect(phone.call('approvals.decide', { id: card.id, decision: ALLOW })).rejects.toThrow('not the request');
  await expect(phone.answer({ ...card, request: { ...card.request, command: 'ls' } }, ALLOW)).rejects.toThrow(
    'not the request',
  );
  await expect(phone.answer(card, { ...ALLOW, command: 'touch other' })).rejects.toThrow('cannot edit');

  const answer = phone.bodyOf('approvals.decide', { id: card.id, decision: ALLOW }, await digestOfCard(card));
  expect((await phone.post('/api/call', answer)).status).toBe(200);
  expect(await phone.post('/api/call', answer)).toMatchObject({
    status: 403,
    text: expect.stringMatching('already received'),
  });
  await expect(phone.answer(card, ALLOW)).rejects.toThrow('it was allowed (you on “Pixel”)');
  await phone.answer(await nextApproval(id), { verdict: 'deny' });
  await settle(id);
  expect(['one', 'two'].map((name) => existsSync(join(world.project, name)))).toEqual([true, false]);
  expect((await call('approvals.log', {}))[0]?.decider).toEqual({
    id: `device ${phone.id}`,
    kind: 'device',
    name: 'Pixel',
  });

  await host.stop();
  const next = await puppetHost(world);
  expect((await phone.post('/api/call', answer)).status).toBe(409);
  const seen = await phone.call('host.watch', { terminals: -1 });
  const waiting = phone.call('host.watch', { terminals: seen.terminals });
  await phone.call('runs.list', {});
  const { verify } = crypto.subtle;
  vi.spyOn(crypto.subtle, 'verify').mockImplementationOnce(async (...given) => {
    await next.call('remote.revoke', { id: phone.id });
    return verify.apply(crypto.subtle, given);
  });
  await Promise.all([waiting, phone.call('runs.list', {})].map((each) => expect(each).rejects.toThrow('not paired')));
  await expect(phone.call('runs.list', {})).rejects.toThrow('not paired');
  expect(readFileSync(join(world.dataFolder, 'devices.json'), 'utf8')).not.toContain(phone.id);
});

test("a device works up to a known project's level, and gets nothing of the window's", async () => {
  const { world, call, pair, run, settle, nextApproval } = await remoteHost({ ceiling: SANDBOXED });
  await call('settings.update', { projects: { [world.project]: {} } });
  const phone = await pair();
  for (const method of [
    'settings.get',
    'rules.list',
    'terminals.list',
    'remote.status',
    'pairing.offer',
    'host.quit',
    'history.status',
  ])
    await expect(phone.call(method), method).rejects.toThrow('A device may not');
  await expect(phone.call('settings.update', { maxRuns: 1 })).rejects.toThrow('A device may not');

  const task = { provider: 'puppet', cwd: world.project, prompt: 'say: hi', keepOpen: true };
  await expect(phone.call('runs.start', { ...task, cwd: world.outside })).rejects.toThrow(
    'not a project that Belay knows',
  );
  for (const more of [WIDE, { approvals: 'auto' }, { addDirs: [world.outside] }, { check: 'touch made' }])
    await expect(phone.call('runs.start', { ...task, ...more })).rejects.toThrow(
      new RegExp(`^The (request cannot have ")?${Object.keys(more)[0]}`),
    );
  const { id } = await phone.call('runs.start', task);
  expect(await settle(id)).toMatchObject({
    answer: 'hi',
    starter: { kind: 'device' },
    options: { access: { approvals: 'ask' } },
  });
  await expect(phone.call('runs.send', { id, prompt: '/add-dir /' })).rejects.toThrow('own commands');
  await phone.call('runs.send', { id, prompt: 'say: again' });
  expect((await settle(id)).answer).toBe('again');

  expect((await phone.call('device.get')).projects).toMatchObject([{ folder: world.project, hasCheck: false }]);
  await expect(phone.call('runs.start', { ...task, check: true })).rejects.toThrow('This project has no check');
  await call('settings.update', { projects: { [world.project]: { check: 'true' } } });
  expect((await phone.call('device.get')).projects).toMatchObject([{ hasCheck: true }]);
  const checked = await phone.call('runs.start', { ...task, check: true });
  expect((await settle(checked.id)).options.check).toBe(true);

  const wide = await run('say: hi', WIDE);
  await expect(phone.call('runs.send', { id: wide.id, prompt: 'say: x' })).rejects.toThrow(
    'more access than its project',
  );
  const card = await nextApproval((await (await mcpClient(world)).tool('run_agent', { ...task, ...WIDE })).id);
  await expect(phone.answer(card, ALLOW)).rejects.toThrow('only at the computer');

  const namesake = await pair('Cursor');
  await call('settings.update', { clientCeilings: { Cursor: READ_ONLY } });
  expect((await settle((await namesake.call('runs.start', task)).id)).answer).toBe('hi');

  await call('remote.limit', { id: phone.id, cardsOnly: true });
  await expect(phone.call('runs.start', task)).rejects.toThrow('limited to cards');
  await expect(phone.call('runs.send', { id, prompt: 'say: x' })).rejects.toThrow('limited to cards');
  await phone.answer(card, { verdict: 'deny' });
  expect((await phone.call('runs.stop', { id })).endedAt).not.toBeNull();
  await phone.call('runs.markRead', { ids: [id], read: false });
  expect(await phone.call('runs.get', { id })).toMatchObject({ unread: true });
});

test('a waiting card wakes the phone once, masked, and not while the person is at the desk', async () => {
  const { world, call, pair, start, nextApproval } = await remoteHost();
  const certificate = makeCertificate(world);
  const trusted = getCACertificates();
  setDefaultCACertificates([certificate.cert]);
  onTestFinished(() => setDefaultCACertificates(trusted));
  const service = await startPushService(world, certificate);
  const phone = await pair();
  const plain = { ...service.subscription, endpoint: service.subscription.endpoint.replace('https', 'http') };
  await expect(phone.call('device.subscribe', { subscription: plain })).rejects.toThrow(
    'The endpoint must be a web address',
  );
  await phone.call('device.subscribe', { subscription: service.subscription });

  await call('remote.atDesk');
  await phone.answer(await nextApproval((await start('run: echo at the desk')).id), ALLOW);
  const token = `ghp_${'aB3dE6gH9'.repeat(4)}`;
  const card = await nextApproval((await start(`run: deploy ${token}`)).id);
  const { now } = Date;
  vi.spyOn(Date, 'now').mockImplementation(() => now() + 60_000);
  await expect.poll(() => service.received).toHaveLength(1);
  expect(service.received[0]).toEqual({
    message: {
      title: 'Run a command in project',
      body: expect.stringMatching(/^deploy /),
      approvalId: card.id,
      waiting: 1,
    },
    authorization: expect.stringContaining(`k=${(await phone.call('device.get')).pushKey}`),
  });
  expect(JSON.stringify(service.received)).not.toContain(token);

  service.status = 410;
  const second = await nextApproval((await start('run: echo second', { cwd: world.outside })).id);
  await expect
    .poll(async () => (await call('remote.status')).devices[0])
    .toMatchObject({ notifies: false, pushProblem: expect.stringMatching('has ended') });
  expect(service.received.map(({ message }) => message.approvalId)).toEqual([card.id, second.id]);
});
