// A scripted stand-in for the Anthropic Messages API, so that tests can drive the real Claude Code offline.
// The latest user prompt is the script, one step per line, played in order:
//
//   say: TEXT            reply TEXT, one delta per word; \n in it breaks the line
//   think: TEXT          a thinking block
//   run: COMMAND         call Bash
//   write: PATH CONTENT  call Write
//   ask: QUESTION        call AskUserQuestion with the options Yes and No
//   spawn: PROMPT        call Agent; PROMPT is the sub-agent's script, such as "spawn: run: ls"
//   mcp: TOOL JSON       call an MCP tool by its full name (mcp__server__tool) or by its last part
//   tool: NAME JSON      call any tool, offered or not
//   slow: SECONDS        reply "tick " once a second
//   fail: STATUS [N]     answer with that HTTP status, always or only for this step's first N times
//   overage:             answer as a spent subscription that goes on as paid extra usage
//   garble: TEXT         reply TEXT, and announce a tool call that is not there
//   limit: EPOCH         answer as a subscription that is spent until that second
//
// A script that ends in a tool call replies with the tool's output. A prompt with no steps gets "OK".
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Directable, Director } from './director.ts';

/** Reported for every model call. */
const USAGE = {
  input_tokens: 100,
  cache_creation_input_tokens: 10,
  cache_creation: { ephemeral_5m_input_tokens: 10, ephemeral_1h_input_tokens: 0 },
  cache_read_input_tokens: 50,
  output_tokens: 20,
};

type Block =
  | { type: 'text'; text: string; pauseMs?: number }
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'tool_use'; id: string; name: string; input: unknown }
  | { type: 'tool_result'; content?: Content };
type Content = string | Block[];

interface MessagesRequest {
  model: string;
  stream?: boolean;
  tools?: unknown[];
  messages: { role: string; content: Content }[];
}

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: MessagesRequest;
}

export interface AnthropicModel extends Directable {
  url: string;
  requests: ModelRequest[];
  /** The script for a turn that the CLI starts by itself, when background work ends. */
  afterBackgroundWork: string;
  close(): Promise<void>;
}

type Reply = ({ content: Block[]; stopReason?: string } | { status: number }) & { headers?: Record<string, string> };

const STEP = /^(say|think|run|write|ask|spawn|mcp|tool|slow|fail|limit|overage|garble): *(.*)$/gm;
const REMINDER = /<system-reminder>[\s\S]*?<\/system-reminder>/g;
const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const newId = (prefix: string) => `${prefix}_${randomBytes(8).toString('hex')}`;
const text = (value: string): Block => ({ type: 'text', text: value });
const toolUse = (name: string, input: unknown): Block => ({ type: 'tool_use', id: newId('toolu'), name, input });
const blocksOf = (content: Content = []) => (typeof content === 'string' ? [text(content)] : content);
const textsOf = (content?: Content) =>
  blocksOf(content).flatMap((block) => (block.type === 'text' && block.text.replace(REMINDER, '').trim()) || []);

function splitFirst(value: string): [string, string] {
  const [, first = '', rest = ''] = /^(\S*)\s*(.*)$/.exec(value) ?? [];
  return [first, rest];
}

function blockFor(verb: string, argument: string, request: MessagesRequest): Block {
  const [first, rest] = splitFirst(argument);
  switch (verb) {
    case 'say':
      return text(argument.replaceAll('\\n', '\n'));
    case 'think':
      return { type: 'thinking', thinking: argument, signature: 'c2NyaXB0ZWQ=' };
    case 'slow':
      return { type: 'text', text: 'tick '.repeat(Math.ceil(Number(argument))), pauseMs: 1000 };
    case 'run':
      return toolUse('Bash', { command: argument, description: 'Run a command' });
    case 'write':
      return toolUse('Write', { file_path: first, content: rest });
    case 'ask': {
      const options = [
        { label: 'Yes', description: 'Go ahead' },
        { label: 'No', description: 'Stop here' },
      ];
      const questions = [{ question: argument, header: 'Question', options, multiSelect: false }];
      return toolUse('AskUserQuestion', { questions });
    }
    case 'spawn':
      return toolUse('Agent', { description: 'Scripted task', subagent_type: 'general-purpose', prompt: argument });
    case 'mcp': {
      // Deferred MCP tools are missing from the request's tools and only named in its messages.
      const known = JSON.stringify(request).match(/mcp__[\w-]+/g) ?? [];
      return toolUse(known.find((full) => full.endsWith(`__${first}`)) ?? first, JSON.parse(rest || '{}'));
    }
    case 'tool':
      return toolUse(first, JSON.parse(rest || '{}'));
    default:
      return text(argument);
  }
}

/** The latest prompt, or `null` in a turn that the CLI began itself, and the tool results since. */
function currentTurn({ messages }: MessagesRequest) {
  const results: (Content | undefined)[] = [];
  for (const { role, content } of messages.toReversed()) {
    const blocks = blocksOf(content);
    if (role === 'assistant' && !blocks.some((block) => block.type === 'tool_use')) break;
    if (role !== 'user') continue;
    const prompt = textsOf(blocks).at(-1);
    if (prompt) return { prompt, results };
    results.unshift(...blocks.filter((block) => block.type === 'tool_result').map((block) => block.content));
  }
  return { prompt: null, results };
}

async function directed(request: MessagesRequest, director?: Director): Promise<MessagesRequest> {
  const { prompt, results } = currentTurn(request);
  // A side request, as for a title, offers no tools.
  if (!director || !request.tools?.length) return request;
  const content = await director({
    prompt: prompt ?? '',
    results: results.map((result) => textsOf(result).join('\n')),
  });
  return { ...request, messages: [{ role: 'user', content }] };
}

function spentSubscription(resetsAt: string): Record<string, string> {
  return {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': resetsAt,
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };
}

function nextReply(request: MessagesRequest, unprompted: string, failures: Map<string, number>): Reply {
  const { prompt, results } = currentTurn(request);
  const script = prompt ?? unprompted;
  const content: Block[] = [];
  let answeredCalls = results.length;
  for (const [, verb = '', argument = ''] of script.matchAll(STEP)) {
    if (verb === 'limit') return { status: 429, headers: spentSubscription(argument) };
    if (verb === 'overage') {
      const headers = { ...spentSubscription('4000000000'), 'anthropic-ratelimit-unified-overage-status': 'allowed' };
      return { content: [text('OK')], headers };
    }
    if (verb === 'garble') return { content: [text(argument)], stopReason: 'tool_use' };
    if (verb === 'fail') {
      if (answeredCalls > 0) continue;
      const [status, times] = splitFirst(argument);
      const count = (failures.get(`${status} ${script}`) ?? 0) + 1;
      failures.set(`${status} ${script}`, count);
      if (!times || count <= Number(times)) return { status: Number(status) };
      continue;
    }
    const block = blockFor(verb, argument, request);
    if (answeredCalls > 0) {
      if (block.type === 'tool_use') answeredCalls -= 1;
      continue;
    }
    content.push(block);
    if (block.type === 'tool_use') return { content };
  }
  if (!content.some((block) => block.type === 'text')) content.push(text(textsOf(results.at(-1)).join('\n') || 'OK'));
  return { content };
}

/** The empty form of a block, and the deltas that fill it. */
function toDeltas(block: Block): [object, object[]] {
  const words = (value: string) => value.match(/\s*\S+\s*/g) ?? [];
  switch (block.type) {
    case 'text':
      return [text(''), words(block.text).map((word) => ({ type: 'text_delta', text: word }))];
    case 'thinking': {
      const deltas = words(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking }));
      const signature = { type: 'signature_delta', signature: block.signature };
      return [{ type: 'thinking', thinking: '', signature: '' }, [...deltas, signature]];
    }
    case 'tool_use':
      return [{ ...block, input: {} }, [{ type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]];
    default:
      return [block, []];
  }
}

async function sendStream(response: ServerResponse, message: object, content: Block[], stopReason: string) {
  const send = (type: string, data?: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': newId('req') });
  // As in the real API, the true output count arrives only in message_delta.
  const usage = { ...USAGE, output_tokens: 1 };
  send('message_start', { message: { ...message, content: [], stop_reason: null, usage } });
  for (const [index, block] of content.entries()) {
    const [empty, deltas] = toDeltas(block);
    send('content_block_start', { index, content_block: empty });
    for (const delta of deltas) {
      send('content_block_delta', { index, delta });
      if (block.type === 'text' && block.pauseMs) await sleep(block.pauseMs);
      if (response.destroyed) return;
    }
    send('content_block_stop', { index });
  }
  send('message_delta', { delta: { stop_reason: stopReason, stop_sequence: null }, usage: USAGE });
  send('message_stop');
  response.end();
}

function sendJson(response: ServerResponse, status: number, body: object, headers?: object) {
  response.writeHead(status, { 'content-type': 'application/json', 'request-id': newId('req'), ...headers });
  response.end(JSON.stringify(body));
}

function sendError(response: ServerResponse, status: number, message: string, headers?: object) {
  sendJson(response, status, { type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } }, headers);
}

/** Starts the server on a free loopback port. */
export async function startAnthropicModel(): Promise<AnthropicModel> {
  const failures = new Map<string, number>();

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const raw = Buffer.concat(await request.toArray()).toString();
    const body: MessagesRequest = JSON.parse(raw || '{}');
    const [path = ''] = (request.url ?? '').split('?');
    // Older releases warm the connection up with this.
    if (path !== '/api/hello') model.requests.push({ path, headers: request.headers, body });
    if (path === '/v1/messages/count_tokens') return sendJson(response, 200, { input_tokens: raw.length >> 2 });
    if (path !== '/v1/messages') return sendError(response, 404, 'Not found');

    const reply = nextReply(await directed(body, model.director), model.afterBackgroundWork, failures);
    if ('status' in reply) return sendError(response, reply.status, `Scripted ${reply.status}`, reply.headers);
    const { content } = reply;
    const stopReason = reply.stopReason ?? (content.at(-1)?.type === 'tool_use' ? 'tool_use' : 'end_turn');
    for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value);
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model };
    if (body.stream) return sendStream(response, message, content, stopReason);
    return sendJson(response, 200, { ...message, content, stop_reason: stopReason, usage: USAGE });
  }

  const server = createServer((request, response) => {
    handle(request, response).catch((error) =>
      response.headersSent ? response.destroy() : sendError(response, 400, `Bad script: ${error}`),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const model: AnthropicModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    afterBackgroundWork: '',
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  return model;
}
