import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { reservePort } from './reserve-port.ts';

test('no port is given twice, and a server can take the one that it was given', async () => {
  // Among this many ports picked at random, two would all but surely be the same.
  const ports = [];
  while (ports.length < 300) ports.push(await reservePort());
  expect(new Set(ports).size).toBe(ports.length);

  const server = createServer().listen(ports.at(-1), '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
});
