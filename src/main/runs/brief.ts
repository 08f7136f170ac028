import type { RunEvent } from '../../shared/event.ts';
import { clip, oneLine, stripControls } from '../../shared/text.ts';

const TASK_CHARS = 6000;
const MESSAGE_CHARS = 2000;
const SECTION_CHARS = { said: 9000, files: 2500, commands: 3500, denied: 1500 };
/** The sections, their headings and the fixed words together stay under this. */
export const MAX_BRIEF_CHARS = 24_000;

/** The latest lines that fit, and how many came before them. */
class Recent {
  readonly #budget: number;
  #lines: string[] = [];
  #dropped = 0;

  constructor(budget: number) {
    this.#budget = budget;
  }

  add(line: string): void {
    this.#lines = [...this.#lines.filter((other) => other !== line), line];
    for (; this.#lines.join('\n').length > this.#budget; this.#dropped++) this.#lines.shift();
  }

  section(heading: string): string[] {
    if (this.#lines.length === 0) return [];
    const earlier = this.#dropped > 0 ? [`(${this.#dropped} earlier ones left out)`] : [];
    return [[`## ${heading}`, ...earlier, ...this.#lines].join('\n')];
  }
}

/** Quoted, so that nothing in the record reads as a heading or an instruction of the brief. */
function quote(text: string, max: number): string {
  return clip(stripControls(text).trim().replace(/^/gm, '> '), max);
}

/** Folds a conversation's events, in bounded memory, into what another agent needs to carry on. */
export class Brief {
  #task: string | undefined;
  #message: { id: string; text: string } | undefined;
  #ending: string | undefined;
  readonly #said = new Recent(SECTION_CHARS.said);
  readonly #files = new Recent(SECTION_CHARS.files);
  readonly #commands = new Recent(SECTION_CHARS.commands);
  readonly #denied = new Recent(SECTION_CHARS.denied);
  readonly #calls = new Map<string, { title: string; isCommand: boolean; files: string[] }>();
  readonly #asked = new Map<number, string>();

  add(event: RunEvent): void {
    switch (event.type) {
      case 'prompt':
      case 'queued-prompt':
        this.#endMessage();
        if (this.#task === undefined) this.#task = quote(event.text, TASK_CHARS);
        else this.#said.add(`User:\n${quote(event.text, MESSAGE_CHARS)}`);
        break;
      case 'text':
      case 'plan': {
        if (event.agentId) break;
        const id = event.type === 'text' ? event.id : '';
        if (id !== this.#message?.id) this.#endMessage();
        this.#message = { id, text: clip((this.#message?.text ?? '') + event.text, MESSAGE_CHARS) };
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
        this.#endMessage();
        this.#endOpenCalls();
        this.#ending = `${event.status}${event.error ? ` (${oneLine(event.error.message, 300)})` : ''}`;
        break;
    }
  }

  /** `next` is what the person or caller asks for now, if anything. */
  text(title: string, from: string, next: string | undefined): string {
    this.#endMessage();
    this.#endOpenCalls();
    return [
      `Continue: ${oneLine(title.replace(/^Continue: /, ''), 100)}`,
      `You are taking over from ${oneLine(from, 60)}, in the same folder. Below is a summary of its record. Commands may have changed other files too, so look at the folder before you rely on it. Do not repeat finished work, and do not try what was denied.`,
      `## The task\n${this.#task ?? '(not recorded)'}`,
      ...this.#said.section('What was said'),
      ...this.#files.section('Files changed'),
      ...this.#commands.section('Commands already run'),
      ...this.#denied.section('Denied'),
      ...(this.#ending ? [`Its last turn: ${this.#ending}.`] : []),
      `## What to do now\n${next ?? 'Finish the task.'}`,
    ].join('\n\n');
  }

  #endMessage(): void {
    if (this.#message?.text.trim()) this.#said.add(`Agent:\n${quote(this.#message.text, MESSAGE_CHARS)}`);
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
