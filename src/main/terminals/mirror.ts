import { setImmediate } from 'node:timers/promises';
import { SerializeAddon } from '@xterm/addon-serialize';
import { Terminal } from '@xterm/headless';
import { CELL_WIDTHS } from '../../shared/cell-widths.ts';
import { SCROLLBACK_LINES, type TerminalColors, type TerminalSize } from '../../shared/terminal.ts';
import { logFailure } from '../storage/logger.ts';
import { isPlain, PlainLines } from './plain-lines.ts';
import { type ScreenState, trackScreenState } from './screen-state.ts';
import { splitUnfinished } from './sequences.ts';
import { windowsPtyOf } from './windows-pty.ts';

/** A few milliseconds of parsing. */
const TURN_CHARS = 256 * 1024;
/** Plain output waits this long, so that most of a flood is never parsed. */
const HOLD_MS = 200;

/** xterm limits each terminal's parsing to 12 ms at a time. Mirrors take turns, so that this holds for all together. */
let turns = Promise.resolve();

export interface MirrorLink {
  /** A reply to the program's query. */
  answer(text: string): void;
  parsed(): void;
}

/** The terminal as the host sees it. It answers the program's queries, whether or not a pane is open, and replays. */
export class Mirror {
  colors: TerminalColors = { foreground: '#e5e8ec', background: '#16191e' };
  /** Characters that are not parsed yet. */
  backlog = 0;
  readonly #terminal: Terminal;
  readonly #serializer = new SerializeAddon();
  readonly #screenState: ScreenState;
  readonly #link: MirrorLink;
  /** Each ends between sequences, so that a replay never starts inside one. */
  readonly #chunks: string[] = [];
  /** Plain output that came after `#chunks`, and waits for `HOLD_MS` before it is parsed. */
  #held: { lines: PlainLines; timer: NodeJS.Timeout } | undefined;
  #unfinished = '';
  #hasTurn = false;
  #disposed = false;

  constructor(size: TerminalSize, link: MirrorLink) {
    const terminal = new Terminal({
      ...size,
      scrollback: SCROLLBACK_LINES,
      allowProposedApi: true,
      logLevel: 'off',
      windowsPty: windowsPtyOf() ?? {},
    });
    terminal.loadAddon(this.#serializer);
    terminal.unicode.register(CELL_WIDTHS);
    terminal.unicode.activeVersion = CELL_WIDTHS.version;
    terminal.onData(link.answer);
    for (const [code, color] of [[10, 'foreground'] as const, [11, 'background'] as const]) {
      terminal.parser.registerOscHandler(code, (data) => {
        const channels = this.colors[color].replace(/#(..)(..)(..)/, '$1$1/$2$2/$3$3');
        if (data === '?') link.answer(`\x1b]${code};rgb:${channels}\x1b\\`);
        return true;
      });
    }
    this.#screenState = trackScreenState(terminal);
    this.#terminal = terminal;
    this.#link = link;
  }

  write(text: string): void {
    const [finished, rest] = splitUnfinished(this.#unfinished + text);
    this.#unfinished = rest;
    if (!finished) return;
    if (this.#mayHold(finished)) {
      this.#held ??= { lines: new PlainLines(), timer: setTimeout(() => this.#release(), HOLD_MS) };
      this.#held.lines.add(finished, SCROLLBACK_LINES + 2 * this.#terminal.rows);
    } else this.#release(finished);
  }

  resize({ cols, rows }: TerminalSize): void {
    this.#release();
    this.#terminal.resize(cols, rows);
  }

  /** Brings an empty terminal of the same size to where all the output so far has left this one. */
  replay(): string {
    const unparsed = [...this.#chunks, ...(this.#held?.lines.texts() ?? []), this.#unfinished];
    return this.#serializer.serialize() + this.#screenState.sequences() + unparsed.join('');
  }

  dispose(): void {
    this.#disposed = true;
    clearTimeout(this.#held?.timer);
    // After a turn that is under way.
    turns = turns.then(() => this.#terminal.dispose());
  }

  /**
   * Whether text may be held, and skipped if it scrolls away. Not under scroll margins, which an unparsed chunk may
   * set.
   */
  #mayHold(text: string): boolean {
    return (
      isPlain(text) && (this.#held !== undefined || (!this.#screenState.hasMargins() && this.#chunks.every(isPlain)))
    );
  }

  /** Queues what is held for parsing, and then `next`. */
  #release(next = ''): void {
    clearTimeout(this.#held?.timer);
    for (const chunk of [...(this.#held?.lines.texts() ?? []), next].filter(Boolean)) {
      this.#chunks.push(chunk);
      this.backlog += chunk.length;
    }
    this.#held = undefined;
    this.#queueTurn();
  }

  #queueTurn(): void {
    if (this.#hasTurn || this.#disposed || this.#chunks.length === 0) return;
    this.#hasTurn = true;
    turns = turns
      .then(() => this.#parseSome())
      .catch(logFailure("A terminal's output could not be read."))
      .then(() => {
        this.#hasTurn = false;
        this.#queueTurn();
        return setImmediate();
      });
  }

  async #parseSome(): Promise<void> {
    let room = TURN_CHARS;
    const { promise, resolve } = Promise.withResolvers<void>();
    for (const chunk of this.#chunks) {
      this.#terminal.write(chunk, () => {
        this.#chunks.shift();
        this.backlog -= chunk.length;
      });
      room -= chunk.length;
      if (room <= 0) break;
    }
    this.#terminal.write('', resolve);
    await promise;
    this.#link.parsed();
  }
}
