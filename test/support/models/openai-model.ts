// A scripted stand-in for the streaming OpenAI Responses API, for testing against the real Codex CLI.
// The first `verb: argument` line of the latest user prompt decides the answer:
//
//   say: TEXT            reply TEXT in several deltas (a prompt with no verb gets "ok")
//   think: TEXT          a reasoning summary, then reply TEXT
//   plan: TEXT           reply with a <proposed_plan> block (a plan item in plan mode)
//   run: CMD             call the shell tool, and once more as `escalate` if the output says to
//   escalate: CMD        the same, asking to leave the sandbox
//   write: PATH CONTENT  create a file with a patch
//   mcp: TOOL JSON       call an MCP tool; TOOL is `tool` or `server/tool`
//   ask: QUESTION        ask the user and wait (plan mode only)
//   spawn: PROMPT        start a sub-agent, itself scripted by PROMPT
//   tool: NAME JSON      call any top-level tool; NAME is `name` or `namespace.name`
//   slow: SECONDS        send one delta, stall, then finish
//   fail: STATUS [CODE]  answer with that HTTP status and, optionally, that error code
//
// A plan is itself a script, which is followed once the plan is approved.
// After a tool call the reply is the tool's output. Every response reports USAGE, unless `variesUsage` is set.
// Models that call tools directly and "code mode" models, which call them from JavaScript, both work.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Director } from './director.ts';

type Content = string | { text?: string; encrypted_content?: string }[];
type Send = (type: string, data: object) => void;

interface Tool {
  type?: string;
  name: string;
  namespace?: string;
  parameters?: { properties: Record<string, unknown> };
  tools?: Tool[];
}

interface InputItem {
  type?: string;
  role?: string;
  content?: Content;
  output?: Content;
  tools?: Tool[];
}

interface Body {
  model?: string;
  reasoning?: { effort?: string };
  input: InputItem[];
  tools?: Tool[];
}

export interface ModelRequest {
  method?: string;
  path?: string;
  headers: IncomingHttpHeaders;
  body?: Body;
}

export const USAGE = {
  input_tokens: 100,
  input_tokens_details: { cached_tokens: 40 },
  output_tokens: 20,
  output_tokens_details: { reasoning_tokens: 5 },
  total_tokens: 120,
};

const PLAN = /<proposed_plan>([\s\S]*)<\/proposed_plan>/;
const STILL_RUNNING = /^Script running with cell ID (\S+)/;
const TOLD_TO_ASK = /send it again, and set sandbox_permissions/;
const SCRIPT = /^(say|think|plan|run|escalate|write|mcp|ask|spawn|tool|slow|fail): *([\s\S]*)/m;

/** A spent ChatGPT quota comes back at this time, in epoch seconds. */
export const QUOTA_RESETS_AT = 4_102_444_800;

/** `url` is the provider's `base_url`. */
export async function startOpenAiModel() {
  const requests: ModelRequest[] = [];
  const server = createServer(async (req, res) => {
    const body = (await json(req).catch(() => undefined)) as Body | undefined;
    requests.push({ method: req.method, path: req.url, headers: req.headers, body });
    // 426 makes Codex drop its WebSocket attempt and use HTTP at once.
    if (req.headers.upgrade) return fail(res, 426);
    if (!req.url?.endsWith('/responses') || !body) return fail(res, 404);
    const extra = model.variesUsage ? requests.length : 0;
    const usage = { ...USAGE, output_tokens: USAGE.output_tokens + extra, total_tokens: USAGE.total_tokens + extra };
    await respond(body, res, usage, model.director).catch((error) => {
      if (res.headersSent) res.destroy();
      else fail(res, 400, 'bad_script', error.message);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model = {
    director: undefined as Director | undefined,
    variesUsage: false,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  return model;
}

async function respond(body: Body, res: ServerResponse, usage: typeof USAGE, director?: Director) {
  const script = director ? await directedScript(body.input, director) : readScript(body.input);
  const { verb, argument, outputs } = script;
  if (verb === 'fail') {
    const [status, code] = argument.split(/\s+/);
    return fail(res, Number(status) || 500, code);
  }
  const item = nextToolCall(script, offeredTools(body));

  res.writeHead(200, { 'content-type': 'text/event-stream' });
  const send: Send = (type, data) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const id = newId('resp');
  send('response.created', { response: { id } });

  if (item) send('response.output_item.done', { item });
  else if (outputs.length > 0) await streamText(send, textOf(outputs.at(-1)?.output));
  else if (verb === 'plan') await streamText(send, `<proposed_plan>\n${argument}\n</proposed_plan>`);
  else if (verb === 'slow') await streamText(send, 'working... done', () => stall(res, Number.parseFloat(argument)));
  else {
    if (verb === 'think') streamReasoning(send, `Thinking about ${argument}`);
    await streamText(send, argument);
  }

  send('response.completed', { response: { id, usage } });
  res.end();
}

/** The latest prompt, skipping context Codex injects as the user, and the tool outputs since then. */
function readScript(input: InputItem[]) {
  const start = input.findLastIndex(
    (item) =>
      (item.role === 'user' && !/^(<\w+>|# AGENTS\.md)/.test(textOf(item.content))) ||
      (item.type === 'agent_message' && SCRIPT.test(textOf(item.content))),
  );
  const prompt = textOf(input[start]?.content);
  const plans = input.flatMap((item) => (item.role === 'assistant' && PLAN.exec(textOf(item.content))?.[1]) || []);
  const script = prompt.startsWith('The plan is approved') ? plans.at(-1) : prompt;
  const [, verb = 'say', argument = 'ok'] = SCRIPT.exec(script ?? '') ?? [];
  const since = input.slice(start + 1);
  return {
    prompt,
    verb,
    argument: argument.trim(),
    outputs: since.filter((item) => item.type?.endsWith('_call_output')),
    searched: since.some((item) => item.type === 'tool_search_output'),
  };
}

async function directedScript(input: InputItem[], director: Director) {
  const script = readScript(input);
  const results = script.outputs.map(({ output }) => textOf(output));
  if (STILL_RUNNING.test(results.at(-1) ?? '')) return script;
  const content = await director({
    prompt: script.prompt,
    results: results.filter((text) => !STILL_RUNNING.test(text)),
  });
  return readScript([{ role: 'user', content }]);
}

/** Every tool the request offers, flattened to `{ type, name, namespace }`. */
function offeredTools(body: Body): Tool[] {
  return [body, ...body.input]
    .flatMap((holder) => holder.tools ?? [])
    .flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool);
}

function nextToolCall({ verb, argument, outputs, searched }: ReturnType<typeof readScript>, tools: Tool[]) {
  const find = (name: string) => tools.find((tool) => tool.name === name);
  const codeMode = find('exec')?.type === 'custom';
  const callNamed = (name: string, input: unknown) => call(find(name) ?? { name }, input);
  const callNested = (name: string, input: unknown) =>
    codeMode
      ? callNamed('exec', `const r = await tools.${name}(${JSON.stringify(input)}); text(r.output ?? r);`)
      : callNamed(name, input);
  const escalate = () =>
    callNested('exec_command', {
      cmd: argument,
      sandbox_permissions: 'require_escalated',
      justification: 'May I run this outside the sandbox?',
    });

  if (outputs.length > 0) {
    // Code mode hands control back while a script is still running, as during a long approval.
    const cell = STILL_RUNNING.exec(textOf(outputs.at(-1)?.output));
    if (cell) return callNamed('wait', { cell_id: cell[1] });
    const isToldToAsk = verb === 'run' && outputs.length === 1 && TOLD_TO_ASK.test(textOf(outputs[0]?.output));
    return isToldToAsk ? escalate() : undefined;
  }

  const [, head = '', rest = ''] = /^(\S*)\s*([\s\S]*)/.exec(argument) ?? [];
  switch (verb) {
    case 'run':
      return callNested('exec_command', { cmd: argument });
    case 'escalate':
      return escalate();
    case 'write': {
      const patch = `*** Begin Patch\n*** Add File: ${head}\n${rest.replace(/^/gm, '+')}\n*** End Patch`;
      return codeMode || find('apply_patch')
        ? callNested('apply_patch', patch)
        : callNamed('exec_command', { cmd: `apply_patch <<'PATCH'\n${patch}\nPATCH` });
    }
    case 'mcp': {
      const input = JSON.parse(rest || '{}');
      const suffix = `__${head.replace('/', '__').replace(/\W/g, '_')}`;
      if (codeMode) {
        const name = `ALL_TOOLS.find((t) => t.name.endsWith('${suffix}')).name`;
        return callNamed('exec', `text(await tools[${name}](${JSON.stringify(input)}));`);
      }
      const tool = tools.find(({ namespace, name }) => `${namespace}__${name}`.endsWith(suffix));
      if (tool) return call(tool, input);
      if (!searched && tools.some(({ type }) => type === 'tool_search')) {
        return { type: 'tool_search_call', call_id: newId('call'), execution: 'client', arguments: { query: head } };
      }
      throw new Error(`MCP tool ${head} was not offered`);
    }
    case 'ask': {
      const options = ['Yes', 'No'].map((label) => ({ label, description: `Answer ${label}.` }));
      const questions = [{ id: 'choice', header: 'Choice', question: argument, options }];
      return call(find('request_user_input') ?? { namespace: 'message_user', name: 'request_user_input' }, {
        questions,
      });
    }
    case 'spawn':
      return find('spawn_agent')?.parameters?.properties.task_name
        ? callNamed('spawn_agent', { task_name: 'child', message: argument, fork_turns: 'none' })
        : call({ namespace: 'multi_agent_v1', name: 'spawn_agent' }, { message: argument });
    case 'tool': {
      const [name = '', namespace] = head.split('.').reverse();
      return call(namespace ? { name, namespace } : (find(name) ?? { name }), JSON.parse(rest || '{}'));
    }
  }
}

/** A string is a free-form tool's input; anything else is a function's arguments. */
function call({ name, namespace }: Tool, input: unknown) {
  const common = { call_id: newId('call'), name, namespace };
  return typeof input === 'string'
    ? { type: 'custom_tool_call', ...common, input }
    : { type: 'function_call', ...common, arguments: JSON.stringify(input) };
}

async function streamText(send: Send, text: string, afterFirstDelta?: () => Promise<void>) {
  const item = { type: 'message', id: newId('msg'), role: 'assistant', phase: 'final_answer', content: [] };
  send('response.output_item.added', { item });
  for (const [index, delta] of thirds(text).entries()) {
    send('response.output_text.delta', { item_id: item.id, delta });
    if (index === 0) await afterFirstDelta?.();
  }
  send('response.output_item.done', { item: { ...item, content: [{ type: 'output_text', text }] } });
}

function streamReasoning(send: Send, text: string) {
  const item = { type: 'reasoning', id: newId('rs'), summary: [] };
  const part = { item_id: item.id, summary_index: 0 };
  send('response.output_item.added', { item });
  send('response.reasoning_summary_part.added', part);
  for (const delta of thirds(text)) send('response.reasoning_summary_text.delta', { ...part, delta });
  send('response.reasoning_summary_text.done', { ...part, text });
  send('response.output_item.done', { item: { ...item, summary: [{ type: 'summary_text', text }] } });
}

/** Waits, and rejects early if the client hangs up. */
function stall(res: ServerResponse, seconds: number) {
  const hangUp = new AbortController();
  res.once('close', () => hangUp.abort());
  return sleep(seconds * 1000, undefined, { signal: hangUp.signal });
}

function fail(res: ServerResponse, status: number, code = 'scripted_error', message = `Scripted failure ${status}`) {
  const spent = {
    'x-codex-primary-used-percent': 100,
    'x-codex-primary-window-minutes': 300,
    'x-codex-primary-reset-at': QUOTA_RESETS_AT,
  };
  res.writeHead(status, { 'content-type': 'application/json', ...(code === 'usage_limit_reached' && spent) });
  res.end(JSON.stringify({ error: { type: code, code, message } }));
}

function thirds(text: string) {
  return text.match(new RegExp(`.{1,${Math.ceil(text.length / 3) || 1}}`, 'gsu')) ?? [];
}

function textOf(content: Content = '') {
  if (typeof content === 'string') return content;
  return content.map((part) => part.text ?? part.encrypted_content ?? '').join('\n');
}

function newId(prefix: string) {
  return `${prefix}_${randomUUID().slice(-12)}`;
}
