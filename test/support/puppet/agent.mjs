// A scriptable ACP agent. A prompt is a script, one step a line:
//
//   say: TEXT          a message; JSON escapes such as \n and \u001b work
//   prompt:            say the whole prompt, as it arrived
//   drip: TEXT         the same, one character at a time
//   run: COMMAND       ask, then run it in a shell and say how it went; $NOW is the time of asking
//   write: PATH TEXT   ask, then write the file
//   exec: COMMAND      run it without asking, and say its output
//   flood: MEGABYTES   numbered lines, then "flood done"
//   stream:            fifty words a second, as a model writes, until cancelled
//   until: PATH        wait for that file to exist
//   hang:              wait until cancelled
//   stubborn:          from now on ignore cancel, SIGTERM and the end of stdin
//   detach: PATH       start a grandchild in its own session, and write its pid there
//   pid: PATH          write this process's pid there
//   stderr: TEXT       print to stderr
//   raw: TEXT          print a line outside the protocol
//   huge: MEGABYTES    print one line of that size
//   exit: CODE         exit at once
//   fail: CODE TEXT    answer the prompt with that JSON-RPC error
//   request: JSON      send these session/request_permission params, and say the outcome
//   mcp: TOOL JSON     call a tool of `belay mcp` and say the result; $SELF in JSON is this whole line
import { exec, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const BELAY = join(import.meta.dirname, '..', '..', '..', 'out', 'main', 'belay.cjs');
const replies = new Map();
let sessionId;
let cancel = new AbortController();
let stubborn = false;
/** With this variable, each process must be told to sign in. The terminal method leaves the file that it names. */
const { PUPPET_SIGN_IN } = process.env;
let isSignedIn = !PUPPET_SIGN_IN || existsSync(PUPPET_SIGN_IN);
const AUTH_METHODS = [
  { id: 'browser', name: 'In a browser' },
  { id: 'refused', name: 'With a spent key' },
  { id: 'typed', name: 'In a terminal', type: 'terminal', args: ['--sign-in'] },
];
if (process.argv[2] === '--sign-in') {
  writeFileSync(PUPPET_SIGN_IN, '');
  process.exit();
}

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (fields) => send({ method: 'session/update', params: { sessionId, update: fields } });
const chunk = (text, messageId) =>
  update({ sessionUpdate: 'agent_message_chunk', messageId, content: { type: 'text', text } });
const say = (text) => chunk(text, randomUUID());
const unescaped = (text) => JSON.parse(`"${text.replaceAll('"', '\\"')}"`);
const splitFirst = (text) => /^(\S*) ?(.*)$/.exec(text).slice(1);
const shell = (command) => new Promise((done) => exec(command, (_error, stdout, stderr) => done(stdout + stderr)));

function askPermission(params) {
  const id = randomUUID();
  send({ id, method: 'session/request_permission', params: { sessionId, ...params } });
  return new Promise((done) => replies.set(id, (result) => done(result?.outcome?.optionId)));
}

async function useTool(call, act) {
  const toolCall = { toolCallId: randomUUID(), status: 'pending', ...call };
  update({ sessionUpdate: 'tool_call', ...toolCall });
  const options = ['allow', 'reject'].map((name) => ({ optionId: name, name, kind: `${name}_once` }));
  const allowed = (await askPermission({ toolCall, options })) === 'allow';
  const text = allowed ? ((await act()) ?? '') : '';
  const content = [{ type: 'content', content: { type: 'text', text } }];
  const status = allowed ? 'completed' : 'failed';
  update({ sessionUpdate: 'tool_call_update', toolCallId: toolCall.toolCallId, status, content });
  if (allowed) say(`done ${text}`);
}

async function callBelay(name, input) {
  const bridge = spawn(process.execPath, [BELAY, 'mcp'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const request = (id, method, params) =>
    bridge.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  const clientInfo = { name: 'puppet', version: '1' };
  request(1, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  for await (const line of createInterface({ input: bridge.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) request(2, 'tools/call', { name, arguments: input });
    if (id !== 2) continue;
    bridge.stdin.end();
    return result.content[0].text;
  }
}

const STEPS = {
  say: (text) => say(unescaped(text)),
  prompt: (_, script) => say(script),
  async drip(text) {
    const messageId = randomUUID();
    for (const character of unescaped(text)) {
      chunk(character, messageId);
      await sleep(1);
    }
  },
  run(text) {
    const command = text.replace('$NOW', Date.now());
    return useTool({ kind: 'execute', title: command, rawInput: { command } }, () => shell(command));
  },
  write(argument) {
    const [file, newText] = splitFirst(argument);
    const path = resolve(file);
    const content = [{ type: 'diff', path, oldText: null, newText }];
    return useTool({ kind: 'edit', title: path, content }, () => writeFileSync(path, newText));
  },
  exec: async (command) => say(await shell(command)),
  async flood(megabytes) {
    const messageId = randomUUID();
    for (let sent = 0, line = 0; sent < megabytes * 2 ** 20; ) {
      const text = Array.from({ length: 400 }, () => `line ${++line} ${'of the flood '.repeat(5)}\n`).join('');
      sent += text.length;
      if (!chunk(text, messageId)) await once(process.stdout, 'drain');
    }
    say('flood done');
  },
  async stream() {
    let messageId;
    for (let word = 0; !cancel.signal.aborted; word++) {
      if (word % 120 === 0) messageId = randomUUID();
      chunk(`word${word} `, messageId);
      await sleep(20);
    }
  },
  async until(path) {
    while (!existsSync(path) && !cancel.signal.aborted) await sleep(20);
  },
  hang: () => once(cancel.signal, 'abort'),
  stubborn() {
    stubborn = true;
    process.on('SIGTERM', () => {});
    setInterval(() => {}, 60_000);
  },
  detach(path) {
    const child = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
    child.unref();
    writeFileSync(path, String(child.pid));
  },
  pid: (path) => writeFileSync(path, String(process.pid)),
  stderr: (text) => console.error(text),
  raw: (text) => console.log(text),
  huge: (megabytes) => console.log(`{"padding":"${'x'.repeat(megabytes * 2 ** 20)}"}`),
  exit: (code) => process.exit(Number(code)),
  fail(argument) {
    const [code, message] = splitFirst(argument);
    throw { code: Number(code), message };
  },
  request: async (json) => say(`chose ${await askPermission(JSON.parse(json))}`),
  async mcp(argument) {
    const [name, json] = splitFirst(argument);
    const input = JSON.parse(json || '{}', (_key, value) => (value === '$SELF' ? `mcp: ${argument}` : value));
    say(await callBelay(name, input));
  },
};

const METHODS = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, sessionCapabilities: { additionalDirectories: {} } },
    authMethods: PUPPET_SIGN_IN ? AUTH_METHODS : [],
  }),
  authenticate({ methodId }) {
    if (methodId !== 'browser') throw { code: -32000, message: 'The key is spent' };
    isSignedIn = true;
    return {};
  },
  'session/new'() {
    if (!isSignedIn) throw { code: -32000, message: 'Authentication required' };
    sessionId = randomUUID();
    return { sessionId };
  },
  'session/load'(params) {
    ({ sessionId } = params);
    return {};
  },
  'session/cancel': () => stubborn || cancel.abort(),
  async 'session/prompt'({ prompt }) {
    cancel = new AbortController();
    const script = prompt.map(({ text }) => text).join('\n');
    for (const [, verb, argument] of script.matchAll(/^(\w+): ?(.*)$/gm)) {
      if (!cancel.signal.aborted) await STEPS[verb]?.(argument, script);
    }
    // What Belay itself writes, such as a brief, holds no step.
    if (process.argv[2] && !/^(?:say|fail): /m.test(script)) say(process.argv[2]);
    const usage = { inputTokens: 100, outputTokens: 20, totalTokens: 120 };
    return { stopReason: cancel.signal.aborted ? 'cancelled' : 'end_turn', usage };
  },
};

process.stdout.on('error', () => {});
createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return replies.get(id)?.(result);
    try {
      if (!METHODS[method]) throw { code: -32601, message: 'Method not found' };
      const reply = await METHODS[method](params);
      if (id !== undefined) send({ id, result: reply });
    } catch ({ code = -32603, message }) {
      if (id !== undefined) send({ id, error: { code, message } });
    }
  })
  .on('close', () => stubborn || process.exit());
