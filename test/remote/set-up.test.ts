import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import pty from 'node-pty';
import { expect, test } from 'vitest';
import { reservePort } from '../../src/main/machines/reserve-port.ts';
import { puppetHost, puppetWorld } from '../host/puppet-host.ts';
import { BELAY, belay, inTerminal, serve, windowless } from '../support/belay.ts';
import type { World } from '../support/world.ts';
import { knock, makeDevice, ORIGIN, offerLink, remoteHost } from './support.ts';

function pairAtTerminal(world: World) {
  const terminal = pty.spawn(process.execPath, [BELAY, 'pair', '--cards-only'], {
    env: windowless(world),
    cwd: world.project,
    cols: 200,
  });
  let output = '';
  terminal.onData((text) => {
    output += text;
  });
  world.onDispose(() => terminal.kill());
  return { terminal, output: () => output };
}

test('a person pairs at the terminal of a windowless host, and no script or agent can', async () => {
  const world = puppetWorld();
  const loaded = join(world.root, 'loaded');
  const spy = `const fs = require('node:fs'); require('node:module').registerHooks({ load(url, context, next) { fs.appendFileSync(${JSON.stringify(loaded)}, url + '\\n'); return next(url, context); } });`;
  const { call } = await serve(world, ['--require', world.write(join(world.root, 'spy.cjs'), spy)]);
  const hasServer = () =>
    readFileSync(loaded, 'utf8')
      .split('\n')
      .some((url) => url.endsWith('.cjs') && readFileSync(new URL(url), 'utf8').includes('/api/pair'));
  expect(hasServer()).toBe(false);
  const port = await reservePort();
  await call('settings.update', { remote: { port, url: ORIGIN } });
  await expect.poll(hasServer).toBe(true);

  expect((await belay(world, ['pair'])).stderr).toMatch('paired by a person');
  const prompt = `exec: ${inTerminal('pair')}; ${inTerminal('devices')}`;
  const { id } = await call('runs.start', {
    provider: 'puppet',
    cwd: world.project,
    prompt,
    sandbox: 'danger-full-access',
    approvals: 'auto',
  });
  expect((await call('runs.wait', { id, timeoutMs: 100_000 })).answer).toMatch(
    /paired by a person.*Only a person manages/s,
  );
  expect(await call('pairing.get')).toEqual({ state: 'none' });

  const { terminal, output } = pairAtTerminal(world);
  await expect.poll(output).toMatch(/#pair=\S+\s/);
  const phone = makeDevice(port);
  const { digits } = await phone.scan(/https:\S+/.exec(output())?.[0] ?? '');
  await expect.poll(output).toContain(`“Pixel” asks to pair. Does it show ${digits}?`);
  terminal.write('y\r');
  await expect.poll(output).toContain('Paired “Pixel”');
  expect(await phone.call('device.get')).toMatchObject({ cardsOnly: true, projects: [] });
  expect((await belay(world, ['devices', '--revoke', phone.id])).stdout).toMatch('No device is paired');
});

test('while the desktop app is the host, a terminal cannot pair', async () => {
  const { world } = await remoteHost({ terminalApprovals: true });
  await expect.poll(pairAtTerminal(world).output).toMatch("Pair a phone in Belay's window");
});

test("Tailscale is set up beside what it already serves, and only while the port is Belay's", async () => {
  const world = puppetWorld();
  const file = (name: string, value: unknown) => world.write(join(world.root, name), JSON.stringify(value));
  const [name, port] = ['laptop.tail1234.ts.net', await reservePort()];
  const status = { BackendState: 'Running', Self: { DNSName: `${name}.` }, CertDomains: [name] };
  const theirs = { [`${name}:443`]: { Handlers: { '/': { Proxy: 'http://127.0.0.1:3000' } } } };
  const [pidFile, refusal] = [join(world.root, 'pid'), world.write(join(world.root, 'refusal'), 'Access denied')];
  const expectEnded = () => expect(() => process.kill(Number(readFileSync(pidFile, 'utf8')), 0)).toThrow('ESRCH');
  const calls = world.write(join(world.root, 'calls'), '');
  const script = `#!/bin/sh\ncase "$*" in\n'status --json') cat '${file('status', { ...status, CertDomains: null })}';;\n'serve status --json') cat '${file('serving', { TCP: { 443: { HTTPS: true } }, Web: theirs })}';;\n*) echo "$*" >> '${calls}'; echo $$ > '${pidFile}'; [ -s '${refusal}' ] && { cat '${refusal}' >&2; exit 1; }; echo 'Available within your tailnet:'; exec sleep 1000;;\nesac\n`;
  const { call, host } = await puppetHost(world);
  await expect(call('remote.useTailscale')).rejects.toThrow('not installed');
  world.write(join(world.bin, 'tailscale'), script, 0o755);
  await expect(call('remote.useTailscale')).rejects.toThrow('no HTTPS');
  file('status', status);

  const squatter = createServer();
  await once(squatter.listen(port, '127.0.0.1'), 'listening');
  await call('settings.update', { remote: { port, url: ORIGIN } });
  await expect(call('remote.useTailscale')).rejects.toThrow('another program has it');
  expect((await call('settings.get')).values.remote?.url).toBe(ORIGIN);
  await once(squatter.close(), 'close');

  expect(readFileSync(calls, 'utf8')).toBe('');
  await expect(call('remote.useTailscale')).rejects.toThrow('Access denied');
  world.write(refusal, '');

  await call('remote.useTailscale');
  expect(await call('remote.status')).toMatchObject({ url: `https://${name}:7443`, problem: null });
  expect((await knock(port, '/', undefined, { Host: `${name}:7443` })).status).toBe(200);
  const ours = { [`${name}:7443`]: { Handlers: { '/': { Proxy: `http://127.0.0.1:${port}` } } } };
  file('serving', { TCP: { 443: {} }, Web: theirs, Foreground: { session: { TCP: { 7443: {} }, Web: ours } } });
  await call('remote.useTailscale');
  await host.stop();
  expectEnded();

  const next = await puppetHost(world);
  expect(await offerLink(next.call)).toMatch(`https://${name}:7443/`);
  await next.call('remote.turnOff');
  expectEnded();
  expect(readFileSync(calls, 'utf8')).toBe(`serve --https=7443 http://127.0.0.1:${port}\n`.repeat(3));
  expect((await next.call('settings.get')).values.remote).toBeUndefined();

  for (const url of ['http://laptop.test', 'https://laptop.test/belay', 'laptop'])
    await expect(next.call('settings.update', { remote: { url } })).rejects.toThrow('https:// address');
});
