import type { ChangedFile } from '../../shared/changes.ts';
import type { RunEvent } from '../../shared/event.ts';
import { withAttachmentNames } from '../../shared/message.ts';
import { clip, oneLine, stripControls } from '../../shared/text.ts';

const AGENT_MESSAGE_CHARS = 2000;
/** The brief's room for what the user said after the task: about 50,000 tokens, which any model can take. */
const USER_CHARS = 200_000;
const USER = 'User:';
const USER_UNANSWERED = 'User, not yet acted on:';
const TASK_HEADING = '## The task\n';
const NEXT_HEADING = '## What to do now\n';
const OPENING = /^Continue: .*\n\nYou are taking over from .*\n\n/;
const DEFAULT_NEXT = 'Finish the task.';
/** All but the user's own words stays under this. */
export const MAX_SUMMARY_CHARS = 18_000;

function isUsers(line: string): boolean {
  return line.startsWith(USER) || line.startsWith(USER_UNANSWERED);
}

/** The latest lines that fit, and how many came before them. The user's have their own budget, and are never cut. */
class Recent {
  droppedUserLines = 0;
  readonly #heading: string;
  readonly #budget: number;
  #lines: string[] = [];
  #dropped = 0;

  constructor(heading: string, budget: number) {
    this.#heading = `## ${heading}`;
    this.#budget = budget;
  }

  add(line: string): void {
    const byUser = isUsers(line);
    // A repeated "yes" answers another question, whereas a repeated command says nothing new.
    if (!byUser) this.remove(line);
    const rivals = this.#lines.filter((other) => isUsers(other) === byUser);
    let excess =
      rivals.reduce((sum, other) => sum + other.length + 1, line.length) - (byUser ? USER_CHARS : this.#budget);
    for (const oldest of rivals) {
      if (excess <= 0) break;
      excess -= oldest.length + 1;
      this.#lines.splice(this.#lines.indexOf(oldest), 1);
      this.#dropped++;
      if (byUser) this.droppedUserLines++;
    }
    this.#lines.push(line);
  }

  remove(line: string): void {
    const index = this.#lines.lastIndexOf(line);
    if (index !== -1) this.#lines.splice(index, 1);
  }

  mentions(path: string): boolean {
    return this.#lines.some((line) => line.endsWith(` ${path}`) || line.replaceAll('\\', '/').endsWith(`/${path}`));
  }

  /** Takes back what `section` wrote, and ignores any other text. */
  restore(section: string): void {
    const [heading, ...lines] = section.split(/\n(?!>)/);
    if (heading !== this.#heading) return;
    for (const line of lines) {
      const dropped = /^\((\d{1,9}) earlier/.exec(line)?.[1];
      if (dropped) this.#dropped += Number(dropped);
      else this.add(line);
    }
  }

  section(): string[] {
    if (this.#lines.length === 0) return [];
    const earlier = this.#dropped > 0 ? [`(${this.#dropped} earlier ones left out)`] : [];
    return [[this.#heading, ...earlier, ...this.#lines].join('\n')];
  }
}

/** Quoted, so that nothing in the record reads as a heading or an instruction of the brief. */
function quote(text: string): string {
  return stripControls(text).trim().replace(/^/gm, '> ');
}

/** Folds a conversation's events, in bounded memory, into what another agent needs to carry on. */
export class Brief {
  #task: string | undefined;
  #message: { id: string; text: string } | undefined;
  #ending: string | undefined;
  readonly #said = new Recent('What was said', 9000);
  readonly #files = new Recent('Files changed', 2500);
  readonly #commands = new Recent('Commands already run', 3500);
  readonly #denied = new Recent('Denied', 1500);
  readonly #lists = [this.#said, this.#files, this.#commands, this.#denied];
  readonly #calls = new Map<string, { title: string; isCommand: boolean; files: string[] }>();
  readonly #asked = new Map<number, string>();
  readonly #undelivered: ReadonlySet<string>;
  /** The line of each undelivered message, which an edit replaces. */
  readonly #waiting = new Map<string | undefined, string>();
  #lastPrompt: { text: string; messageId?: string } | undefined;
  #lacksCredential = false;

  /** Of the queued messages, only those in `undelivered` still count: the others were delivered later, or discarded. */
  constructor(undelivered: ReadonlySet<string> = new Set()) {
    this.#undelivered = undelivered;
  }

  add(event: RunEvent): void {
    switch (event.type) {
      case 'prompt':
        // A prompt with an `agentId` is what an agent told its sub-agent, and not the user's words.
        if (event.agentId) break;
        this.#endMessage();
        this.#lacksCredential ||= event.text.includes('[redacted]');
        this.#said.remove(`${USER_UNANSWERED}\n${quote(event.text)}`);
        this.#lastPrompt = { ...event, text: withAttachmentNames(event) };
        if (this.#task === undefined) this.#begin(this.#lastPrompt.text);
        else this.#addUserMessage(this.#lastPrompt.text);
        break;
      case 'queued-prompt':
        this.#addUndelivered(event);
        break;
      case 'text':
      case 'plan': {
        if (event.agentId) break;
        const id = event.type === 'text' ? event.id : '';
        if (id !== this.#message?.id) this.#endMessage();
        this.#message = { id, text: clip((this.#message?.text ?? '') + event.text, AGENT_MESSAGE_CHARS) };
        break;
      }
      case 'tool-call': {
        const files = this.#calls.get(event.id)?.files ?? [];
        this.#calls.set(event.id, { title: oneLine(event.title, 300), isCommand: event.kind === 'run', files });
        break;
      }
      case 'diff': {
        const files = event.changes.map(
          ({ kind, path, movedTo }) => `${kind} ${path}${movedTo ? ` -> ${movedTo}` : ''}`,
        );
        this.#calls.set(event.id, { title: '', isCommand: false, ...this.#calls.get(event.id), files });
        break;
      }
      case 'tool-result':
        this.#endCall(event.id, event.status, event.exitCode);
        break;
      case 'approval':
        this.#asked.set(event.approvalId, oneLine(event.summary, 300));
        break;
      case 'decision':
        if (event.outcome === 'denied') {
          this.#denied.add(
            `- ${this.#asked.get(event.approvalId)}${event.message ? ` (${oneLine(event.message, 300)})` : ''}`,
          );
        }
        if (event.outcome !== 'allowed') this.#calls.delete(event.toolId ?? '');
        this.#asked.delete(event.approvalId);
        break;
      case 'turn-end':
        if (this.#lastPrompt && event.unsent?.includes(this.#lastPrompt.messageId ?? '')) {
          this.#said.remove(`${USER}\n${quote(this.#lastPrompt.text)}`);
          if (quote(this.#lastPrompt.text) !== this.#task) this.#addUndelivered(this.#lastPrompt);
        }
        this.#endMessage();
        this.#endOpenCalls();
        this.#ending = `${event.status}${event.error ? ` (${oneLine(event.error.message, 300)})` : ''}`;
        break;
    }
  }

  /** What Git saw change, which includes the work of commands. Call it after the events. */
  addChanges(files: ChangedFile[]): void {
    for (const { kind, from, path } of files) {
      if (!this.#files.mentions(path))
        this.#files.add(`- ${oneLine(`${kind} ${from ? `${from} -> ` : ''}${path}`, 300)}`);
    }
  }

  /** `next` is what the person or caller asks for now, if anything. */
  text(title: string, from: string, next: string | undefined): string {
    this.#endMessage();
    this.#endOpenCalls();
    return [
      `Continue: ${oneLine(title.replace(/^Continue: /, ''), 100)}`,
      `You are taking over from ${oneLine(from, 60)}, in the same folder. Below is a summary of its record. Commands may have changed other files too, so look at the folder before you rely on it. Do not repeat finished work, and do not try what was denied.`,
      TASK_HEADING + (this.#task ?? '(not recorded)'),
      ...this.#lists.flatMap((list) => list.section()),
      ...(this.#ending ? [`Its last turn: ${this.#ending}.`] : []),
      NEXT_HEADING + (next ?? DEFAULT_NEXT),
    ].join('\n\n');
  }

  /** What the user said that the new agent does not get. */
  warnings(): string[] {
    const dropped = this.#said.droppedUserLines;
    return [
      dropped > 0 && `The brief has the task and the latest messages, but had no room for ${dropped} earlier ones.`,
      this.#lacksCredential &&
        'A credential in an earlier message reads "[redacted]" in the brief. Send it if it is needed.',
    ].filter((warning) => warning !== false);
  }

  /** A brief of an earlier hand-off is unpacked, or each hand-off would quote all of the last one as its task. */
  #begin(prompt: string): void {
    const body = prompt.replace(OPENING, '');
    const end = body.indexOf(`\n\n${NEXT_HEADING}`);
    if (body === prompt || !body.startsWith(TASK_HEADING) || end === -1) {
      this.#task = quote(prompt);
      return;
    }
    const [task = '', ...sections] = body.slice(TASK_HEADING.length, end).split('\n\n');
    this.#task = task;
    for (const section of sections) for (const list of this.#lists) list.restore(section);
    const next = body.slice(end).trimStart().slice(NEXT_HEADING.length);
    if (next !== DEFAULT_NEXT) this.#addUserMessage(next);
  }

  #addUndelivered({ text, messageId }: { text: string; messageId?: string }): void {
    if (messageId !== undefined && !this.#undelivered.has(messageId)) return;
    const line = `${USER_UNANSWERED}\n${quote(text)}`;
    this.#said.remove((messageId && this.#waiting.get(messageId)) || line);
    this.#waiting.set(messageId, line);
    this.#said.add(line);
  }

  #addUserMessage(text: string): void {
    this.#said.add(`${USER}\n${quote(text)}`);
  }

  #endMessage(): void {
    if (this.#message?.text.trim()) this.#said.add(`Agent:\n${clip(quote(this.#message.text), AGENT_MESSAGE_CHARS)}`);
    this.#message = undefined;
  }

  #endOpenCalls(): void {
    for (const id of this.#calls.keys()) this.#endCall(id, 'not finished', undefined);
  }

  #endCall(id: string, status: string, exitCode: number | undefined): void {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (!call) return;
    if (status === 'denied') this.#denied.add(`- ${call.title}`);
    else if (call.isCommand) this.#commands.add(`- ${call.title} [${exitCode ? `exit code ${exitCode}` : status}]`);
    if (status === 'ok') for (const file of call.files) this.#files.add(`- ${oneLine(file, 300)}`);
  }
}
