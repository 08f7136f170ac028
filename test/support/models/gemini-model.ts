import type { Director } from './director.ts';
import {
  pieces,
  type Reply,
  replyTo,
  sendError,
  sendEvents,
  sendJson,
  startScriptedServer,
} from './scripted-server.ts';

interface GeminiRequest {
  contents: { parts: { text?: string; functionResponse?: { response: { output?: string; error?: string } } }[] }[];
  tools?: { functionDeclarations?: { name: string }[] }[];
  generationConfig?: { responseMimeType?: string };
}

const ENDPOINT = /\/models\/([^:]+):(streamGenerateContent|generateContent|countTokens)/;
const USAGE = { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 };
/** One object that satisfies each of the CLI's JSON side requests: the model router and the next-speaker check. */
const SIDE_ANSWER = JSON.stringify({
  complexity_reasoning: 'Scripted',
  complexity_score: 1,
  reasoning: 'Scripted',
  model_choice: 'flash',
  next_speaker: 'user',
});

/** A scripted Gemini API server. `url` is for GOOGLE_GEMINI_BASE_URL. See `replyTo` for the scripts. */
export function startGeminiModel() {
  return startScriptedServer<GeminiRequest>(async (response, path, body, director) => {
    const [, modelVersion, method] = ENDPOINT.exec(path) ?? [];
    if (!method) return sendError(response, 404, 'Unknown endpoint');
    if (method === 'countTokens') return sendJson(response, 200, { totalTokens: USAGE.promptTokenCount });

    const chunk = (part: object, isLast: boolean) => ({
      candidates: [{ index: 0, content: { role: 'model', parts: [part] }, ...(isLast && { finishReason: 'STOP' }) }],
      ...(isLast && { usageMetadata: USAGE }),
      modelVersion,
    });
    if (method === 'generateContent') {
      const wantsJson = body.generationConfig?.responseMimeType === 'application/json';
      return sendJson(response, 200, chunk({ text: wantsJson ? SIDE_ANSWER : 'Scripted session' }, true));
    }
    const { text, pause, call, status } = script(director ? await directed(body, director) : body);
    if (status) return sendError(response, status);
    const parts = call ? [{ functionCall: call }] : pieces(text).map((piece) => ({ text: piece }));
    const chunks = parts.map((part, index) => chunk(part, index === parts.length - 1));
    return sendEvents(response, chunks, pause);
  });
}

async function directed(request: GeminiRequest, director: Director): Promise<GeminiRequest> {
  const parts = request.contents.flatMap((content) => content.parts);
  const start = parts.findLastIndex((part) => part.text);
  const responses = parts.slice(start).flatMap((part) => part.functionResponse?.response ?? []);
  const results = responses.map(({ output, error }) => output ?? error ?? '');
  return {
    ...request,
    contents: [{ parts: [{ text: await director({ prompt: parts[start]?.text ?? '', results }) }] }],
  };
}

function script({ contents, tools = [] }: GeminiRequest): Reply {
  const parts = contents.at(-1)?.parts ?? [];
  // After a cancelled turn, a stale tool result can share a message with the new prompt.
  const result = parts.at(-1)?.functionResponse?.response;
  if (result) return { text: `Result: ${result.output ?? result.error ?? JSON.stringify(result)}` };
  return replyTo(parts.map((part) => part.text ?? '').join('\n'), {
    offered: tools.flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
    run: (command) => ({ name: 'run_shell_command', args: { command, description: 'Scripted command' } }),
    write: (file_path, content) => ({ name: 'write_file', args: { file_path, content } }),
  });
}
