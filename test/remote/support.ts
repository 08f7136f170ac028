import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { reservePort } from '../../src/main/machines/reserve-port.ts';
import type { Call } from '../../src/shared/api/index.ts';
import type { Approval, Decision } from '../../src/shared/approval.ts';
import { digestOfCard } from '../../src/shared/remote.ts';
import { puppetHost, puppetWorld } from '../host/puppet-host.ts';

export const ORIGIN = 'https://laptop.example.test';

/** A request as the user's proxy would pass it on. */
export function knock(port: number, path: string, body?: string, headers: Record<string, string> = {}) {
  return new Promise<{ status?: number; text: string; headers: object }>((resolve, reject) => {
    const options = { host: '127.0.0.1', port, path, method: body === undefined ? 'GET' : 'POST', agent: false };
    request({ ...options, headers: { Host: new URL(ORIGIN).host, Origin: ORIGIN, ...headers } }, (response) =>
      text(response).then((text) => resolve({ status: response.statusCode, text, headers: response.headers }), reject),
    )
      .on('error', reject)
      .end(body);
  });
}

/** A device with no browser. */
export function makeDevice(port: number, name = 'Pixel') {
  const keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const publicKey = keys.publicKey.export({ type: 'spki', format: 'der' }).toString('base64');
  let clock = { epoch: '', at: 0 };

  async function call(method: string, input?: unknown, shown?: string) {
    const send = () => device.post('/api/call', device.bodyOf(method, input, shown));
    let reply = JSON.parse((await send()).text);
    if (reply.clock) {
      clock = reply.clock;
      reply = JSON.parse((await send()).text);
    }
    if (reply.error) throw new Error(reply.error);
    return reply.value;
  }

  const device = {
    id: '',
    call,
    signatureOf: (body: string) =>
      sign('sha256', Buffer.from(body), { key: keys.privateKey, dsaEncoding: 'ieee-p1363' }).toString('base64'),
    bodyOf: (method: string, input?: unknown, shown?: string) =>
      JSON.stringify({ ...clock, nonce: randomUUID(), method, input, shown }),
    post: (path: string, body: string, headers: Record<string, string> = {}): ReturnType<typeof knock> =>
      knock(port, path, body, { 'Belay-Device': device.id, 'Belay-Signature': device.signatureOf(body), ...headers }),
    answer: async (card: Approval, decision: Decision) =>
      call('approvals.decide', { id: card.id, decision }, await digestOfCard(card)),
    async scan(link: string) {
      const { status, text } = await device.post(
        '/api/pair',
        JSON.stringify({ secret: link.split('#pair=')[1], name, publicKey }),
      );
      const reply = JSON.parse(text);
      device.id = reply.id ?? '';
      return { status, ...reply };
    },
  };
  return device;
}

export async function offerLink(call: Call) {
  const pairing = await call('pairing.offer');
  return pairing.state === 'offered' ? pairing.link : '';
}

export async function remoteHost(settings: object = {}) {
  const port = await reservePort();
  const host = await puppetHost(puppetWorld({ remote: { port, url: ORIGIN, pushAfterSec: 0 }, ...settings }));
  async function pair(name?: string, cardsOnly = false) {
    const device = makeDevice(port, name);
    const { digits } = await device.scan(await offerLink(host.call));
    await host.call('pairing.confirm', { digits, cardsOnly });
    return device;
  }
  return { ...host, port, pair };
}
