import { appendFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { jsonl } from '../../test/history/records.ts';
import type { World } from '../../test/support/world.ts';
import { Text } from './text.ts';

export const COMMON_WORD = 'function';
/** In this many conversations. No generated word holds a q or an x. */
export const RARE = { word: 'quixotic', conversations: 20 };

const MEAN_FILE_BYTES = 600_000;
const WINDOW = { used_percent: 12.5, window_minutes: 300, resets_at: 1_798_758_454 };
const LIMITS = { limit_id: 'codex', primary: WINDOW, secondary: WINDOW, credits: null, plan_type: 'pro' };
const START = Date.UTC(2026, 0, 1);

interface Session {
  id: string;
  cwd: string;
  text: Text;
  now(): string;
}

/** A turn: the prompt, some commands with a thought before each, and the answer. */
interface Turn {
  prompt: string;
  steps: { thought: string; command: string; output: string; image: string | null }[];
  answer: string;
}

function inventTurn(text: Text, extraWord: string): Turn {
  const step = () => ({
    thought: text.prose(text.size(200)),
    command: `grep -rn ${text.word()} src/${text.word()}/${text.word()}.ts`,
    output: text.code(text.size(1500)),
    image: text.below(200) === 0 ? text.base64(text.size(400_000)) : null,
  });
  return {
    prompt: `${text.prose(text.size(250))} ${extraWord}`,
    steps: Array.from({ length: text.below(12) }, step),
    answer: text.prose(text.size(700)),
  };
}

/** The fields, and what is said twice, are those of Claude Code's own files. */
function claudeWriter({ id, cwd, text, now }: Session) {
  let parentUuid: string | null = null;
  function record(type: string, fields: object) {
    const place = { parentUuid, isSidechain: false, userType: 'external', entrypoint: 'cli', cwd, sessionId: id };
    parentUuid = text.uuid();
    return { ...place, version: '2.1.0', gitBranch: 'main', type, ...fields, uuid: parentUuid, timestamp: now() };
  }
  function reply(blocks: object[], stopReason: string) {
    const usage = {
      ...{ input_tokens: 4, cache_creation_input_tokens: 900, cache_read_input_tokens: 40_000, output_tokens: 300 },
      server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
      cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 900 },
      service_tier: 'standard',
    };
    const message = { id: `msg_${text.uuid()}`, type: 'message', role: 'assistant', model: 'opus', usage };
    const requestId = `req_${text.uuid()}`;
    return blocks.map((block) =>
      record('assistant', { requestId, message: { ...message, content: [block], stop_reason: stopReason } }),
    );
  }
  const user = (content: unknown, more = {}) => record('user', { message: { role: 'user', content }, ...more });

  return ({ prompt, steps, answer }: Turn) => [
    user(prompt),
    ...steps.flatMap(({ thought, command, output, image }) => {
      const call = { type: 'tool_use', id: `toolu_${text.uuid()}`, name: 'Bash', input: { command } };
      const thinking = { type: 'thinking', thinking: thought, signature: text.base64(400 + thought.length * 2) };
      const picture = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: image } };
      const content = image ? [{ type: 'text', text: output }, picture] : output;
      const toolUseResult = { stdout: output, stderr: '', interrupted: false, isImage: false };
      return [
        ...reply([thinking, call], 'tool_use'),
        user([{ type: 'tool_result', tool_use_id: call.id, content, is_error: false }], { toolUseResult }),
        record('attachment', { attachment: { type: 'todo_reminder', content: text.prose(text.size(600)) } }),
      ];
    }),
    ...reply([{ type: 'text', text: answer }], 'end_turn'),
  ];
}

/** A paginated rollout, which has each item once for the user and once for the model. */
function codexWriter({ id, cwd, text, now }: Session) {
  let [ordinal, calls] = [0, 0];
  const rules = text.prose(text.size(6000));
  const record = (type: string, payload: object) => ({ timestamp: now(), ordinal: ordinal++, type, payload });
  const tokens = (times: number) => ({
    ...{ input_tokens: 40_000 * times, cached_input_tokens: 39_000 * times, output_tokens: 300 * times },
    ...{ reasoning_output_tokens: 100 * times, total_tokens: 40_300 * times },
  });
  const header = () => {
    const instructions = { text: text.prose(20_000) };
    return record('session_meta', { id, cwd, history_mode: 'paginated', base_instructions: instructions });
  };

  return ({ prompt, steps, answer }: Turn) => {
    const ids = { thread_id: id, turn_id: text.uuid() };
    const event = (type: string, fields = {}) => record('event_msg', { type, ...ids, ...fields });
    const item = (type: string, fields: object) =>
      event('item_completed', { item: { type, id: text.uuid(), ...fields } });
    const forModel = (type: string, fields: object) => record('response_item', { type, id: text.uuid(), ...fields });
    const counts = () => [
      record('token_usage_record', { ...ids, response_id: text.uuid(), model: 'gpt', usage: tokens(1) }),
      event('token_count', {
        info: { total_token_usage: tokens(++calls), last_token_usage: tokens(1) },
        rate_limits: LIMITS,
      }),
    ];
    return [
      ...(ordinal === 0 ? [header()] : []),
      event('task_started'),
      record('turn_context', { ...ids, cwd, model: 'gpt', approval_policy: 'on-request', user_instructions: rules }),
      forModel('message', { role: 'user', content: [{ type: 'input_text', text: prompt }] }),
      item('UserMessage', { content: [{ type: 'text', text: prompt }] }),
      ...steps.flatMap(({ thought, command, output, image }) => [
        item('Reasoning', { summary_text: [thought], raw_content: [] }),
        forModel('reasoning', {
          summary: [{ type: 'summary_text', text: thought }],
          encrypted_content: text.base64(1000 + thought.length * 5),
        }),
        forModel('function_call', { name: 'exec_command', arguments: JSON.stringify({ cmd: command }) }),
        item('CommandExecution', {
          ...{ command: ['/bin/bash', '-lc', command], cwd, parsed_cmd: [{ type: 'unknown', cmd: command }] },
          ...{ status: 'completed', aggregated_output: output, exit_code: 0 },
        }),
        forModel('function_call_output', {
          output: image ? [{ type: 'input_image', image_url: `data:image/png;base64,${image}` }] : output,
        }),
        ...counts(),
      ]),
      item('AgentMessage', { content: [{ type: 'Text', text: answer }] }),
      forModel('message', { role: 'assistant', content: [{ type: 'output_text', text: answer }] }),
      ...counts(),
      event('task_complete', { last_agent_message: answer }),
    ];
  };
}

function openSession(world: World, text: Text, index: number) {
  const [id, project] = [text.uuid(), `project-${index % 20}`];
  let at = START + index * 3_600_000;
  const now = () => {
    at += 500;
    return new Date(at).toISOString();
  };
  const session = { id, cwd: join(world.home, project), text, now };
  const day = now().slice(0, 10).split('-');
  const [parts, write] =
    index % 2 === 0
      ? [['.claude', 'projects', project, `${id}.jsonl`], claudeWriter(session)]
      : [['.codex', 'sessions', ...day, `rollout-${id}.jsonl`], codexWriter(session)];
  const path = world.write(join(world.home, ...parts), '');
  return {
    /** Returns how many bytes that took. */
    append(turn: Turn) {
      const bytes = Buffer.from(jsonl(write(turn)));
      appendFileSync(path, bytes);
      return bytes.length;
    },
    close: () => utimesSync(path, new Date(at), new Date(at)),
  };
}

/** Conversations of Claude Code and Codex in equal numbers. Returns how many. */
export function writeCorpus(world: World, bytes: number) {
  const text = new Text(1);
  let count = 0;
  for (let written = 0; written < bytes; count++) {
    const session = openSession(world, text, count);
    const end = Math.min(bytes, written + text.size(MEAN_FILE_BYTES));
    written += session.append(inventTurn(text, count < RARE.conversations ? RARE.word : ''));
    while (written < end) written += session.append(inventTurn(text, ''));
    session.close();
  }
  return count;
}

/** One conversation, in which every hundredth turn has a log of 4 MB and an image of 8 MB. The rare word comes last. */
export function writeHugeFile(world: World, bytes: number) {
  const text = new Text(2);
  const session = openSession(world, text, 0);
  const hugeStep = { thought: 'Look', command: 'cat build.log', output: text.code(4e6), image: text.base64(8e6) };
  for (let [written, turns] = [0, 0]; written < bytes; turns++) {
    const turn = inventTurn(text, '');
    written += session.append(turns % 100 === 0 ? { ...turn, steps: [hugeStep] } : turn);
  }
  session.append(inventTurn(text, RARE.word));
}
