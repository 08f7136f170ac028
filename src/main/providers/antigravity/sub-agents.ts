import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { AgentEvent } from '../../../shared/event.ts';
import type { SubAgentState } from '../../../shared/run.ts';
import { lenient } from '../acp/protocol.ts';
import type { Session, SessionContext } from '../provider.ts';
import { readText } from './read-text.ts';
import { dataFolder, findFiles } from './user-config.ts';

const POLL_MS = 1000;
const text = lenient(z.string());
const Row = z.object({ type: z.string(), tool_calls: lenient(z.array(z.unknown())) });
const Descriptor = z.object({ state: text, subagentDescriptor: lenient(z.object({ typeName: text, role: text })) });

type Report = Extract<AgentEvent, { type: 'sub-agent' }>;

/** A finished sub-agent's descriptor still reads as alive, so its transcript has to tell. */
export function stateOf(transcript: string, killed: boolean): SubAgentState {
  const last = transcript
    .split('\n')
    .slice(-10)
    .flatMap((line) => (line.trimEnd().endsWith('}') && Row.safeParse(parse(line)).data) || [])
    .findLast(({ type }) => type !== 'CHECKPOINT');
  if (last?.type === 'PLANNER_RESPONSE' && !last.tool_calls?.length) return 'succeeded';
  if (last?.type === 'ERROR_MESSAGE') return 'failed';
  return killed ? 'cancelled' : 'running';
}

/** Both protocols call a sub-agent complete once it is launched. What becomes of it is only on disk. */
class SubAgents {
  readonly #brain: string;
  readonly #emit: (event: AgentEvent) => void;
  readonly #reported = new Map<string, Report>();
  /** The sizes of each sub-agent's files when they were last read. */
  readonly #stamps = new Map<string, string>();

  constructor(home: string, emit: (event: AgentEvent) => void) {
    this.#brain = join(dataFolder(home), 'brain');
    this.#emit = emit;
  }

  get running(): number {
    return [...this.#reported.values()].filter(({ state }) => state === 'running').length;
  }

  /** Sub-agents of earlier turns are reported again only if they wake. */
  beginTurn(rootId: string): void {
    this.scan(rootId, () => {});
    this.#reported.clear();
  }

  /** Makes sure that a sub-agent is known before its work is shown. */
  notice(id: string): void {
    if (!this.#reported.has(id)) this.report({ type: 'sub-agent', id, state: 'running' });
  }

  report(report: Report): void {
    const known = this.#reported.get(report.id);
    if (known?.state === report.state && (known.name || !report.name)) return;
    this.#reported.set(report.id, { ...known, ...report });
    this.#emit(report);
  }

  scan(rootId: string, found: (report: Report) => void = (report) => this.report(report)): void {
    const parents = new Map<string, string | undefined>([[rootId, undefined]]);
    // A map's iteration takes in what is added on the way.
    for (const [id, parentId] of parents) {
      const announced = id === rootId ? [...this.#reported.values()].filter(({ agentId }) => !agentId) : [];
      for (const child of announced) if (/^[\w-]+$/.test(child.id)) parents.set(child.id, id);
      for (const path of findFiles(this.#folder(id), 'subagents/*.json')) {
        if (basename(path, '.json') !== rootId) parents.set(basename(path, '.json'), id);
      }
      const report = parentId === undefined ? null : this.#readIfChanged(id, parentId);
      if (report) found(parentId === rootId ? report : { ...report, agentId: parentId });
    }
  }

  #readIfChanged(id: string, parentId: string): Report | null {
    const transcript = join(this.#folder(id), 'logs', 'transcript.jsonl');
    const descriptor = join(this.#folder(parentId), 'subagents', `${id}.json`);
    const stamp = [transcript, descriptor].map((path) => statSync(path, { throwIfNoEntry: false })?.size).join();
    if (stamp === this.#stamps.get(id)) return null;
    this.#stamps.set(id, stamp);
    const { state, subagentDescriptor: about } = Descriptor.safeParse(parse(readText(descriptor) ?? '')).data ?? {};
    const now = stateOf(readText(transcript) ?? '', state === 'SUBAGENT_STATE_KILLED');
    return { type: 'sub-agent', id, state: now, ...(about && { name: about.role, role: about.typeName }) };
  }

  #folder(id: string): string {
    return join(this.#brain, id, '.system_generated');
  }
}

/** Opens a session whose turns also report their sub-agents, at any depth. */
export async function followSubAgents(
  context: SessionContext,
  open: (context: SessionContext) => Promise<Session>,
): Promise<Session> {
  const agents = new SubAgents(context.cli.home, context.emit);
  let rootId = '';
  let timer: NodeJS.Timeout | undefined;
  const session = await open({
    ...context,
    setConversationId(id) {
      rootId = id;
      context.setConversationId(id);
    },
    emit(event) {
      if (event.type === 'sub-agent') return agents.report(event);
      if (event.agentId) agents.notice(event.agentId);
      context.emit(event);
    },
  });
  function look(): void {
    try {
      agents.scan(rootId);
    } catch {
      // The files are private to `agy`, which may be rewriting them. The next look makes up for it.
    }
  }
  return {
    async runTurn(prompt) {
      agents.beginTurn(rootId);
      timer = setInterval(look, POLL_MS);
      const result = await session.runTurn(prompt).finally(() => clearInterval(timer));
      look();
      if (result.ok && agents.running > 0) {
        const text = `Antigravity ended the turn, but ${agents.running} of its sub-agents had not reported an end.`;
        context.emit({ type: 'notice', level: 'warning', text });
      }
      return result;
    },
    interrupt: () => session.interrupt(),
    close() {
      clearInterval(timer);
      session.close?.();
    },
  };
}
