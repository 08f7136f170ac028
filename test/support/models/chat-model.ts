import type { Director } from './director.ts';
import {
  pieces,
  type Reply,
  replyTo,
  sendError,
  sendEvents,
  startScriptedServer,
  type ToolSet,
} from './scripted-server.ts';

interface Message {
  role: string;
  content?: string | { text?: string }[] | null;
}

interface ChatRequest {
  model: string;
  messages: Message[];
  tools?: { function: { name: string } }[];
}

const USAGE = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };

type OwnTools = Omit<ToolSet, 'offered'>;

const OPENCODE_TOOLS: OwnTools = {
  run: (command) => ({ name: 'bash', args: { command, description: 'Scripted command' } }),
  write: (filePath, content) => ({ name: 'write', args: { filePath, content } }),
};

/** A scripted OpenAI chat-completions server. `url` ends in /v1. See `replyTo` for the scripts. */
export async function startChatModel(ownTools: Partial<OwnTools> = {}) {
  let calls = 0;
  const server = await startScriptedServer<ChatRequest>(async (response, path, body, director) => {
    if (!path.endsWith('/chat/completions')) return sendError(response, 404, 'Unknown endpoint');
    const { text, pause, call, status } = script(
      director && body.tools ? await directed(body, director) : body,
      ownTools,
    );
    if (status) return sendError(response, status);

    const envelope = { id: 'chatcmpl-scripted', object: 'chat.completion.chunk', created: 0, model: body.model };
    const delta = (fields: object, finish_reason: string | null = null) => ({
      ...envelope,
      choices: [{ index: 0, delta: { role: 'assistant', ...fields }, finish_reason }],
    });
    const called = call && { name: call.name, arguments: JSON.stringify(call.args) };
    const content = called
      ? [delta({ tool_calls: [{ index: 0, id: `call_${++calls}`, type: 'function', function: called }] })]
      : pieces(text).map((piece) => delta({ content: piece }));
    const end = [delta({}, call ? 'tool_calls' : 'stop'), { ...envelope, choices: [], usage: USAGE }, '[DONE]'];
    return sendEvents(response, [...content, ...end], pause);
  });
  return Object.assign(server, { url: `${server.url}/v1` });
}

async function directed(request: ChatRequest, director: Director): Promise<ChatRequest> {
  const [prompt, ...since] = request.messages.slice(request.messages.findLastIndex(({ role }) => role === 'user'));
  const results = since.filter(({ role }) => role === 'tool').map(textOf);
  return { ...request, messages: [{ role: 'user', content: await director({ prompt: textOf(prompt), results }) }] };
}

function script({ messages, tools = [] }: ChatRequest, ownTools: Partial<OwnTools>): Reply {
  // OpenCode asks for a title in a side request that quotes the prompt.
  if (textOf(messages[0]).startsWith('You are a title generator')) return { text: 'Scripted session' };
  if (messages.at(-1)?.role === 'tool') return { text: `Result: ${textOf(messages.at(-1)).trim()}` };
  return replyTo(textOf(messages.findLast(({ role }) => role === 'user')), {
    offered: tools.map((tool) => tool.function.name),
    ...OPENCODE_TOOLS,
    ...ownTools,
  });
}

function textOf(message: Message | undefined): string {
  const content = message?.content ?? '';
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : content;
}
