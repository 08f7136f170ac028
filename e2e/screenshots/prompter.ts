import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { World } from '../../test/support/world.ts';

/** By the prompt that a picture should show: the steps that the scripted model plays for it. */
export type Scripts = Record<string, string[]>;

/** As a last step for Claude Code: once a tool has run, the model never answers, so the agent stays at work. */
export const STAY_BUSY = 'stay busy';

const inJson = (value: string) => JSON.stringify(value).slice(1, -1);

export function promptClaude(body: string, prompt: string, steps: string[]) {
  return body.replaceAll(inJson(prompt), () => inJson(`\n${steps.join('\n')}\n`));
}

/** The model for Codex plays one step for each prompt, so it is given the next after each tool's output. */
export function promptCodex(body: string, _prompt: string, steps: string[]) {
  const parsed = JSON.parse(body) as { input: { type?: string; role?: string; content?: string; output?: unknown }[] };
  const outputs = parsed.input.filter(({ type }) => type?.endsWith('_call_output'));
  const finished = outputs.filter(({ output }) => !JSON.stringify(output).includes('Script running'));
  if (outputs.at(-1) === finished.at(-1)) parsed.input.push({ role: 'user', content: steps[finished.length] });
  return JSON.stringify(parsed);
}

/** Stands between a CLI and its scripted model, and swaps plain prompts for scripts. Returns the URL to use. */
export async function startPrompter(world: World, modelUrl: string, scripts: Scripts, swap: typeof promptClaude) {
  const server = createServer(async (incoming, outgoing) => {
    const sent = await text(incoming);
    const found = Object.entries(scripts).find(([prompt]) => sent.includes(inJson(prompt)));
    if (found?.[1].includes(STAY_BUSY) && sent.includes('"tool_result"')) return;
    const body = found ? swap(sent, ...found) : sent;
    const headers = { ...incoming.headers, 'content-length': Buffer.byteLength(body) };
    request(new URL(incoming.url ?? '', modelUrl), { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers)),
    )
      .on('error', () => outgoing.destroy())
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onDispose(() => server.close().closeAllConnections());
  return Object.assign(new URL(modelUrl), { port: (server.address() as AddressInfo).port }).href.replace(/\/$/, '');
}
