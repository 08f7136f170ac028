import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { AgentEvent } from '../../../shared/event.ts';
import { localFiles } from '../../machines/local-machine.ts';
import { Team } from './team.ts';
import { dataFolder } from './user-config.ts';

const answer = (step: number) => ({ step_index: step, type: 'PLANNER_RESPONSE', status: 'DONE', content: 'Done.' });
const call = (step: number) => ({ ...answer(step), tool_calls: [{ name: 'run_command', args: {} }] });
const idle = (step: number, id: string) => ({
  step_index: step,
  type: 'SYSTEM_MESSAGE',
  content: `Subagent ${id} has gone idle.`,
});

function brain() {
  const home = mkdtempSync(join(tmpdir(), 'team-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  function file(id: string, ...parts: string[]) {
    const path = join(dataFolder(home), 'brain', id, '.system_generated', ...parts);
    mkdirSync(dirname(path), { recursive: true });
    return path;
  }
  const lines = (rows: object[]) =>
    rows.map((row) => `${JSON.stringify({ created_at: '2026-01-01T00:00:00Z', ...row })}\n`).join('');
  const team = new Team({ files: localFiles, home, cwd: '/', toolsAreLive: false });
  const events: AgentEvent[] = [];
  return {
    team,
    listen: () => team.reportTo((event) => events.push(event)),
    append: (id: string, ...rows: object[]) => appendFileSync(file(id, 'logs', 'transcript.jsonl'), lines(rows)),
    rewrite: (id: string, ...rows: object[]) => writeFileSync(file(id, 'logs', 'transcript.jsonl'), lines(rows)),
    describe: (parent: string, id: string, state = 'ALIVE') =>
      writeFileSync(file(parent, 'subagents', `${id}.json`), JSON.stringify({ state: `SUBAGENT_STATE_${state}` })),
    async news() {
      await team.look('root');
      return events.splice(0).map((event) => (event.type === 'sub-agent' ? event.state : event.type));
    },
  };
}

test('a killed sub-agent stays killed, whatever is written or announced later', async () => {
  const { team, listen, append, describe, news } = brain();
  listen();
  describe('root', 'a');
  expect(await news()).toEqual(['running']);
  describe('root', 'a', 'KILLED');
  append('a', answer(0));
  append('root', idle(0, 'a'));
  expect(await news()).toEqual(['cancelled', 'text']);
  team.hear({ type: 'sub-agent', id: 'a', state: 'running' });
  expect(await news()).toEqual([]);
});

test("a parent's notice of idleness ends a sub-agent, but does not hide its failure", async () => {
  const { listen, append, describe, news } = brain();
  listen();
  describe('root', 'a');
  append('a', call(0));
  append('root', idle(0, 'a'));
  expect(await news()).toEqual(['running', 'text', 'tool-call', 'succeeded']);
  append('a', call(1), { step_index: 2, type: 'ERROR_MESSAGE', content: 'No quota' });
  append('root', idle(1, 'a'));
  expect(await news()).toEqual(['running', 'text', 'tool-call', 'notice', 'failed']);
});

test('the past is not told again, after a resume or after compaction', async () => {
  const { listen, append, rewrite, describe, news } = brain();
  describe('root', 'a');
  append('a', call(0), { ...answer(1), input_tokens: 5 });
  await news();
  listen();
  expect(await news()).toEqual([]);
  rewrite('a', { ...answer(1), input_tokens: 5 }, { ...answer(2), input_tokens: 7 });
  expect(await news()).toEqual(['running', 'text', 'usage', 'succeeded']);
});
