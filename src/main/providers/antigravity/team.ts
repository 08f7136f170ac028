import { z } from 'zod';
import type { AgentEvent, RunEvent } from '../../../shared/event.ts';
import type { SubAgentState } from '../../../shared/run.ts';
import { type Files, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { lenient } from '../acp/protocol.ts';
import { parseJson } from '../records/reader.ts';
import { TranscriptTail } from './transcript-tail.ts';
import { dataFolder, under } from './user-config.ts';

const text = lenient(z.string());
const Descriptor = z.object({ state: text, subagentDescriptor: lenient(z.object({ typeName: text, role: text })) });
/** An id becomes part of a path. */
const PLAIN_ID = /^[\w-]+$/;

interface Facts {
  /** Absent under the main agent. */
  agentId?: string;
  state: SubAgentState;
  name?: string;
  role?: string;
}

interface Member {
  facts: Facts;
  /** Whether the run has heard of it. One from the conversation's past is told of only if it wakes. */
  told: boolean;
  killed: boolean;
  /** Its parent has just been told that it went idle. That counts only once its own transcript has been read. */
  saidIdle?: boolean;
  openCall?: AgentEvent & { id: string };
}

export interface TeamPlace {
  files: Files;
  home: string;
  cwd: string;
  /** Whether sub-agents' tool calls reach Belay as they happen, so that the transcripts' copies would be repeats. */
  toolsAreLive: boolean;
}

/**
 * A conversation's sub-agents, at any depth. Both protocols call one complete once it is launched, and its descriptor
 * reads as alive after it has finished: what becomes of it, what it says and what it spends are only in transcripts.
 */
export class Team {
  readonly #place: TeamPlace;
  readonly #members = new Map<string, Member>();
  readonly #tails = new Map<string, TranscriptTail>();
  #looking: Promise<void> = Promise.resolve();
  #emit: ((event: AgentEvent) => void) | undefined;

  constructor(place: TeamPlace) {
    this.#place = place;
  }

  /** Starts reporting. What the transcripts held before this call is the conversation's past, and is not emitted. */
  reportTo(emit: (event: AgentEvent) => void): void {
    this.endTurn();
    this.#emit = emit;
  }

  /** Returns how many were still running. The run counts those as stopped, until they show that they work. */
  endTurn(): number {
    const running = [...this.#members.values()].filter(({ facts }) => facts.state === 'running');
    for (const { facts } of running) facts.state = 'cancelled';
    return running.length;
  }

  /** Takes an event from the protocol, which may know of a sub-agent first but never knows its state better. */
  hear(event: AgentEvent): void {
    if (event.type === 'sub-agent') {
      this.#update(event.id, { name: event.name, role: event.role });
      return;
    }
    if (event.agentId) {
      const member = this.#update(event.agentId, this.#members.get(event.agentId)?.told ? {} : { state: 'running' });
      if (event.type === 'tool-call') member.openCall = event;
      if (event.type === 'tool-result' && event.id === member.openCall?.id) member.openCall = undefined;
    }
    this.#emit?.(event);
  }

  /** Looks take turns, so that no part of a transcript is read twice. */
  look(rootId: string): Promise<void> {
    this.#looking = this.#looking.catch(() => {}).then(() => this.#look(rootId));
    return this.#looking;
  }

  async #look(rootId: string): Promise<void> {
    await this.#findChildren(rootId, undefined, await this.#read(rootId));
    // A map's iteration takes in what is added on the way.
    for (const [id, member] of this.#members) {
      if (id === rootId || !PLAIN_ID.test(id)) continue;
      const events = await this.#read(id);
      for (const event of events) this.#take(id, event);
      if (member.saidIdle && member.facts.state === 'running') this.#update(id, { state: 'succeeded' });
      member.saidIdle = false;
      // Its words come late, and must not pass for what it does now.
      if (events.length > 0 && member.openCall) this.#emit?.(member.openCall);
      await this.#findChildren(id, id, events);
    }
  }

  #take(agentId: string, event: RunEvent): void {
    const isWork = ['prompt', 'text', 'reasoning', 'tool-call'].includes(event.type);
    if (isWork) this.#update(agentId, { state: 'running' });
    switch (event.type) {
      case 'turn-end':
        if (event.error) this.#emit?.({ type: 'notice', level: 'error', text: event.error.message, agentId });
        this.#update(agentId, { state: event.error ? 'failed' : 'succeeded' });
        break;
      case 'usage':
        this.#emit?.({ ...event, agentId });
        break;
      case 'text':
      case 'reasoning':
        this.#emit?.({ ...event, id: `${agentId}:${event.id}`, agentId });
        break;
      case 'tool-call':
      case 'tool-output':
      case 'tool-result':
      case 'diff':
        if (!this.#place.toolsAreLive) this.#emit?.({ ...event, id: `${agentId}:${event.id}`, agentId });
        break;
    }
  }

  /** From the descriptors in a conversation's folder, and from the launches and endings in its transcript. */
  async #findChildren(id: string, agentId: string | undefined, events: RunEvent[]): Promise<void> {
    const { files } = this.#place;
    const paths = await files.glob(this.#folder(id), 'subagents/*.json');
    const texts = await Promise.all(paths.map((path) => readText(files, path)));
    for (const [at, path] of paths.entries()) {
      const childId = pathStyle(path).basename(path, '.json');
      const { state, subagentDescriptor: about } = Descriptor.safeParse(parseJson(texts[at] ?? '')).data ?? {};
      const child = this.#update(childId, { agentId, name: about?.role, role: about?.typeName });
      if (state !== 'SUBAGENT_STATE_KILLED') continue;
      if (child.facts.state === 'running') this.#update(childId, { state: 'cancelled' });
      child.killed = true;
    }
    const roles = new Map<string, string>();
    let role: string | undefined;
    for (const event of events) {
      if (event.type === 'tool-call' && event.title !== 'invoke_subagent') roles.set(event.id, event.title);
      if (event.type === 'tool-result') role = roles.get(event.id);
      if (event.type !== 'sub-agent') continue;
      const known = this.#members.get(event.id);
      if (event.state === 'running') this.#update(event.id, { agentId, name: known?.facts.name ?? role });
      else if (known) known.saidIdle = true;
    }
  }

  #update(id: string, change: Partial<Facts>): Member {
    const known = this.#members.get(id);
    const member: Member = known ?? { facts: { state: 'running' }, told: false, killed: false };
    this.#members.set(id, member);
    const news = Object.entries({ ...change, ...(member.killed && { state: undefined }) }).filter(
      ([name, value]) => value !== undefined && value !== member.facts[name as keyof Facts],
    );
    if (known && news.length === 0) return member;
    Object.assign(member.facts, Object.fromEntries(news));
    member.told = this.#emit !== undefined;
    this.#emit?.({ type: 'sub-agent', id, ...member.facts });
    return member;
  }

  #read(conversationId: string): Promise<RunEvent[]> {
    const about = { conversationId, cwd: this.#place.cwd };
    const tail =
      this.#tails.get(conversationId) ?? new TranscriptTail(this.#place.files, this.#folder(conversationId), about);
    this.#tails.set(conversationId, tail);
    return tail.read();
  }

  #folder(id: string): string {
    return under(dataFolder(this.#place.home), 'brain', id, '.system_generated');
  }
}
