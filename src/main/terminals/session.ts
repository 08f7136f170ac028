import { StringDecoder } from 'node:string_decoder';
import type { TerminalColors, TerminalExit, TerminalOutput, TerminalSize } from '../../shared/terminal.ts';
import { withDeadline } from '../deadline.ts';
import type { Launch } from '../machines/process/scope.ts';
import type { Supervisor } from '../machines/process/supervisor.ts';
import { Mirror } from './mirror.ts';
import { Pty } from './pty.ts';

const FIRST_SIZE: TerminalSize = { cols: 80, rows: 24 };
/**
 * The program is paused while a viewer or the mirror is this many characters behind. A pane draws a frame between
 * batches, so with smaller ones a flood spends half its time being drawn.
 */
export const MOST_BEHIND = 1024 * 1024;
/** A viewer that holds the program up for this long is hung or asleep. It is dropped, and later gets a replay. */
const STALL_MS = 5000;
/** A process stuck in the kernel must not hold up quitting. */
const EXIT_WAIT_MS = 3000;

/** A program, its mirror and its viewers. Output lives here and nowhere else. */
export class TerminalSession {
  readonly exited: Promise<TerminalExit>;
  /** Grows with each piece of output. */
  outputs = 0;
  readonly #pty: Pty;
  readonly #mirror: Mirror;
  /** What each viewer has not read. */
  readonly #unread = new Map<string, string>();
  readonly #changed: () => void;
  #stall: NodeJS.Timeout | undefined;
  #paused = false;
  #ended = false;

  /** `changed` is called when `hasNews` may have turned true. */
  constructor(launch: Launch, supervisor: Supervisor, changed: () => void) {
    const decoder = new StringDecoder('utf8');
    this.#changed = changed;
    this.#pty = new Pty(launch, FIRST_SIZE, supervisor, (bytes) => this.#receive(decoder.write(bytes)));
    this.#mirror = new Mirror(FIRST_SIZE, {
      answer: (text) => this.#pty.answer(text),
      parsed: () => this.#regulate(),
    });
    this.exited = this.#pty.exited.finally(() => {
      this.#ended = true;
      this.#receive(decoder.end());
    });
  }

  hasNews(viewer: string): boolean {
    return this.#ended || this.#unread.get(viewer) !== '';
  }

  read(viewer: string): TerminalOutput {
    const unread = this.#unread.get(viewer);
    this.#unread.set(viewer, '');
    this.#regulate();
    return { text: unread ?? this.#mirror.replay(), replay: unread === undefined, ended: this.#ended };
  }

  detach(viewer: string): void {
    this.#unread.delete(viewer);
    this.#regulate();
    this.#changed();
  }

  write(bytes: Buffer): void {
    this.#pty.write(bytes);
  }

  resize(size: TerminalSize): void {
    this.#mirror.resize(size);
    this.#pty.resize(size);
  }

  setColors(colors: TerminalColors | undefined): void {
    if (colors) this.#mirror.colors = colors;
  }

  /** Ends the program, and keeps its output. */
  hangUp(): Promise<void> {
    return this.#pty.kill();
  }

  async close(): Promise<void> {
    await this.hangUp();
    await withDeadline<unknown>(this.exited, EXIT_WAIT_MS, () => {});
    this.#mirror.dispose();
  }

  #receive(text: string): void {
    this.outputs++;
    this.#mirror.write(text);
    for (const [viewer, unread] of this.#unread) this.#unread.set(viewer, unread + text);
    this.#regulate();
    this.#changed();
  }

  #laggards(): string[] {
    return [...this.#unread].flatMap(([viewer, unread]) => (unread.length >= MOST_BEHIND ? [viewer] : []));
  }

  #regulate(): void {
    const paused = !this.#ended && (this.#mirror.backlog >= MOST_BEHIND || this.#laggards().length > 0);
    if (paused === this.#paused) return;
    this.#paused = paused;
    this.#pty.setPaused(paused);
    clearTimeout(this.#stall);
    if (!paused) return;
    this.#stall = setTimeout(() => {
      for (const viewer of this.#laggards()) this.detach(viewer);
    }, STALL_MS);
  }
}
