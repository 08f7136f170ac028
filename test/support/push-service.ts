import { execFileSync } from 'node:child_process';
import { createECDH, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import ece from 'http_ece';
import type { PushMessage } from '../../src/shared/remote.ts';
import type { World } from './world.ts';

/** A throwaway certificate for loopback. `file` holds it with its key. */
export function makeCertificate(world: World) {
  const [keyFile, certFile] = ['key.pem', 'cert.pem'].map((name) => join(world.root, name)) as [string, string];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost'.split(' ');
  const names = ['-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'];
  execFileSync('openssl', [...request, ...names, '-keyout', keyFile, '-out', certFile], { stdio: 'ignore' });
  const [key, cert] = [readFileSync(keyFile, 'utf8'), readFileSync(certFile, 'utf8')];
  return { key, cert, certFile, file: world.write(join(world.root, 'both.pem'), cert + key) };
}

/** Stands for Apple's or Google's service, and for the browser that decrypts what it passes on. */
export async function startPushService(world: World, { key, cert }: { key: string; cert: string }) {
  const privateKey = createECDH('prime256v1');
  const keys = { p256dh: privateKey.generateKeys('base64url'), auth: randomBytes(16).toString('base64url') };
  const service = { status: 201, received: [] as { message: PushMessage; authorization?: string }[] };
  const server = createServer({ key, cert }, async (request, response) => {
    const text = ece.decrypt(await buffer(request), { version: 'aes128gcm', privateKey, authSecret: keys.auth });
    service.received.push({ message: JSON.parse(text), authorization: request.headers.authorization });
    response.writeHead(service.status, { Connection: 'close' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onDispose(() => server.close());
  const endpoint = `https://127.0.0.1:${(server.address() as AddressInfo).port}/push`;
  return Object.assign(service, { subscription: { endpoint, keys } });
}
