import { randomUUID } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../support/world.ts';

// Imports no test runner, so that e2e and bench can use it.

export const jsonl = (records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** A prompt and its answer, as Claude Code records them. */
export function claudeTurn(cwd: string, prompt: string, answer = 'OK', at = Date.now()) {
  const common = () => ({ uuid: randomUUID(), timestamp: new Date(at).toISOString(), cwd });
  const message = {
    id: randomUUID(),
    model: 'opus',
    content: [{ type: 'text', text: answer }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 10, output_tokens: 2 },
  };
  return jsonl([
    { type: 'user', ...common(), message: { role: 'user', content: prompt } },
    { type: 'assistant', ...common(), message },
  ]);
}

export function writeClaudeSession(world: World, content: string, id: string = randomUUID()) {
  return { id, path: world.write(join(world.home, '.claude', 'projects', 'project', `${id}.jsonl`), content) };
}

/** The files of the data folder whose bytes hold the text. */
export const holders = (world: World, text: string) =>
  globSync('*.db*', { cwd: world.dataFolder }).filter((name) =>
    readFileSync(join(world.dataFolder, name)).includes(text),
  );
