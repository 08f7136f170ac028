import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Director } from './director.ts';

const DIRECTIVE = /^(say|run|write|mcp|slow|fail): *(.*)$/gm;

export interface Reply {
  text?: string;
  /** Seconds to wait after the first piece. */
  pause?: number;
  call?: { name: string; args: object };
  status?: number;
}

export interface ToolSet {
  offered: string[];
  run(command: string): Reply['call'];
  write(path: string, content: string): Reply['call'];
}

/**
 * The last directive line of a prompt decides the reply; any other prompt gets "OK".
 *
 *   say: TEXT            stream TEXT in several pieces
 *   run: COMMAND         call the shell tool
 *   write: PATH CONTENT  call the write tool
 *   mcp: TOOL JSON       call the tool named TOOL or *_TOOL
 *   slow: SECONDS        stream one piece, wait, then finish
 *   fail: STATUS         answer with that HTTP status, on every retry too
 *
 * A tool that was not offered is called anyway, so that tests can see the agent refuse it.
 */
export function replyTo(prompt: string, tools: ToolSet): Reply {
  const [, verb, rest = ''] = [...prompt.matchAll(DIRECTIVE)].at(-1) ?? [];
  const [, head = '', tail = ''] = /^(\S*) *(.*)$/.exec(rest) ?? [];
  switch (verb) {
    case 'say':
      return { text: rest };
    case 'run':
      return { call: tools.run(rest) };
    case 'write':
      return { call: tools.write(head, tail) };
    case 'mcp': {
      const name = tools.offered.includes(head) ? head : tools.offered.find((each) => each.endsWith(`_${head}`));
      return { call: { name: name ?? head, args: JSON.parse(tail || '{}') } };
    }
    case 'slow':
      return { text: 'Working... done.', pause: Number(head) };
    case 'fail':
      return { status: Number(head) };
    default:
      return { text: 'OK' };
  }
}

/** Listens on a free loopback port, and records each request. */
export async function startScriptedServer<Body>(
  answer: (response: ServerResponse, path: string, body: Body, director?: Director) => Promise<void> | void,
) {
  const requests: { path: string; headers: IncomingHttpHeaders; body: Body }[] = [];
  const server = createServer(async (request, response) => {
    try {
      const entry = { path: request.url ?? '', headers: request.headers, body: (await json(request)) as Body };
      requests.push(entry);
      await answer(response, entry.path, entry.body, model.director);
    } catch (error) {
      if (response.headersSent) response.destroy();
      else sendError(response, 400, String(error));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model = {
    director: undefined as Director | undefined,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
  return model;
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export function sendError(response: ServerResponse, code: number, message = `Scripted failure ${code}`): void {
  sendJson(response, code, { error: { code, message } });
}

/** Sends server-sent events, with a pause after the first that ends when the client hangs up. */
export async function sendEvents(response: ServerResponse, events: (object | string)[], pause = 0): Promise<void> {
  const hangUp = new AbortController();
  response.on('close', () => hangUp.abort());
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const [index, event] of events.entries()) {
    response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
    if (index === 0) await sleep(pause * 1000, null, { signal: hangUp.signal });
  }
  response.end();
}

/** Cuts text into at most three pieces, never inside a code point. */
export function pieces(text = ''): string[] {
  const size = Math.ceil([...text].length / 3) || 1;
  return text.match(new RegExp(`.{1,${size}}`, 'gsu')) ?? [''];
}
