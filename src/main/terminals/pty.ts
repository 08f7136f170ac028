import { readSync, writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { type IPty, spawn } from 'node-pty';
import type { TerminalExit, TerminalSize } from '../../shared/terminal.ts';
import { MARKER_VARIABLE } from '../machines/process/environment.ts';
import type { Launch, ProcessScope } from '../machines/process/scope.ts';
import type { Supervisor } from '../machines/process/supervisor.ts';
import { logFailure } from '../storage/logger.ts';

const RETRY_WRITE_MS = 2;
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;
const MAX_UNSENT_ANSWERS = 1000;
/** Far more than the kernel holds. A child that outlives the program could otherwise keep the last read going. */
const MAX_DRAIN_READS = 256;

/** Private fields of node-pty on Unix, which is why its version is pinned. */
type UnixPty = IPty & { fd: number; _socket: Socket };

/** A program on a pseudo-terminal, in a scope of its own. */
export class Pty {
  /** Settles after the last output, once the program and all that it started have gone. */
  readonly exited: Promise<TerminalExit>;
  readonly #scope: ProcessScope;
  readonly #pty: IPty;
  readonly #unsent: Buffer[] = [];
  /** The master's descriptor. Windows has none. */
  #master: number | undefined;
  #open = true;
  #running = true;

  constructor(launch: Launch, size: TerminalSize, supervisor: Supervisor, receive: (bytes: Buffer) => void) {
    const scope = supervisor.openScope();
    const env = { ...launch.env, [MARKER_VARIABLE]: scope.marker };
    try {
      this.#pty = spawn(launch.file, launch.args, { ...size, cwd: launch.cwd, env, encoding: null });
    } catch (error) {
      void scope.kill();
      throw error;
    }
    this.#scope = scope;
    const pty = this.#pty;
    if (process.platform !== 'win32') this.#guardMaster(pty as UnixPty, supervisor.privateDescriptors, receive);

    // Windows knows the pid only once the console has connected, and sends text whatever the encoding.
    let release = pty.pid ? scope.adopt(pty.pid) : undefined;
    pty.onData((data: string | Buffer) => {
      if (pty.pid) release ??= scope.adopt(pty.pid);
      receive(typeof data === 'string' ? Buffer.from(data) : data);
    });
    this.exited = new Promise<TerminalExit>((resolve) => {
      pty.onExit(({ exitCode, signal }) => {
        this.#open = this.#running = false;
        release?.();
        const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
        resolve({ code: exitCode, signal: name ?? null });
      });
    }).finally(() => scope.kill().catch(logFailure("What a terminal's program left running could not be ended.")));
  }

  /** What is typed after the end goes nowhere. */
  write(bytes: Buffer): void {
    if (!this.#open) return;
    if (this.#master === undefined) {
      this.#pty.write(bytes);
      return;
    }
    if (!this.#hasRoomFor(bytes.length)) {
      throw new Error('Over 16 MB of input is waiting for this program. Put long text in a file instead.');
    }
    if (this.#unsent.push(bytes) === 1) this.#send(this.#master);
  }

  /** A program that asks without ever reading goes unanswered. */
  answer(text: string): void {
    if (this.#unsent.length < MAX_UNSENT_ANSWERS && this.#hasRoomFor(text.length)) this.write(Buffer.from(text));
  }

  resize({ cols, rows }: TerminalSize): void {
    if (this.#open) this.#pty.resize(cols, rows);
  }

  setPaused(paused: boolean): void {
    if (paused) this.#pty.pause();
    else this.#pty.resume();
  }

  /** Hangs up, as closing a terminal's window does: an interactive shell ignores SIGTERM. */
  async kill(): Promise<void> {
    await this.#scope.takeStock();
    if (this.#running) this.#pty.kill();
    await this.#scope.kill();
  }

  #hasRoomFor(bytes: number): boolean {
    return this.#unsent.reduce((sum, { length }) => sum + length, bytes) <= MAX_UNSENT_BYTES;
  }

  /** Keeps the master from other children, and reads it dry before node-pty closes it with output unread. */
  #guardMaster({ fd, _socket: socket }: UnixPty, hidden: Set<number>, receive: (bytes: Buffer) => void): void {
    this.#master = fd;
    hidden.add(fd);
    const destroy = socket.destroy.bind(socket);
    socket.destroy = (error) => {
      if (this.#open) {
        this.#open = false;
        // Reading emits what the stream has buffered as data.
        while (socket.read() !== null);
        drain(fd, receive);
        hidden.delete(fd);
      }
      return destroy(error);
    };
  }

  /** node-pty's own queue spins while the program does not read, and goes on after the descriptor has been reused. */
  #send(master: number): void {
    for (let bytes = this.#unsent[0]; bytes && this.#open; bytes = this.#unsent[0]) {
      try {
        const sent = writeSync(master, bytes);
        if (sent === bytes.length) this.#unsent.shift();
        else this.#unsent[0] = bytes.subarray(sent);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') break;
        setTimeout(() => this.#send(master), RETRY_WRITE_MS);
        return;
      }
    }
    this.#unsent.length = 0;
  }
}

function drain(master: number, receive: (bytes: Buffer) => void): void {
  const buffer = Buffer.alloc(65_536);
  for (let reads = 0; reads < MAX_DRAIN_READS; reads++) {
    let length: number;
    try {
      length = readSync(master, buffer);
    } catch {
      // EIO or EAGAIN: there is no more.
      return;
    }
    if (length === 0) return;
    receive(Buffer.from(buffer.subarray(0, length)));
  }
}
