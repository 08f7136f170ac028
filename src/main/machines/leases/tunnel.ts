import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTick } from 'node:timers/promises';
import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { withDeadline } from '../../deadline.ts';
import { readLines } from '../process/lines.ts';
import type { Ending, Launch, Started } from '../process/scope.ts';
import type { Carrier } from '../targets/route.ts';

/** The far end sends at most 64 KiB of output in one. */
const MAX_FRAME_BYTES = 1024 * 1024;
const DRAIN_MS = 500;

type Request = { start: string[] } | { data: string } | { end: true } | { drop: true };

const Signal = z.custom<NodeJS.Signals>((name) => typeof name === 'string' && /^SIG\w{1,12}$/.test(name));
const Frame = z.union([
  z.object({ id: z.number(), stream: z.enum(['stdout', 'stderr']), data: z.string() }),
  z.object({ id: z.number(), code: z.number().int().nullable(), signal: Signal.nullable() }),
]);

interface Channel {
  stdout: PassThrough;
  stderr: PassThrough;
  end(ending: Ending): void;
}

/**
 * Carries the input and output of many programs over one stream of text, as lines of JSON to and from `FAR_END`. It
 * stands where `ssh` does for a target, and starts nothing on this computer.
 */
export class Tunnel {
  readonly #channels = new Map<number, Channel>();
  readonly #incoming = new PassThrough();
  #outgoing = '';
  #news = Promise.withResolvers<void>();
  #started = 0;
  #isCut = false;

  constructor() {
    readLines(this.#incoming, MAX_FRAME_BYTES, { line: (text) => this.#receive(text), tooLong: () => this.cut() });
  }

  /** All that waits for the far end, once there is any. `null` when the tunnel is cut. */
  async read(): Promise<string | null> {
    await this.#news.promise;
    // A program's start, its input and the end of that then travel together.
    await nextTick();
    if (this.#isCut) return null;
    const text = this.#outgoing;
    this.#outgoing = '';
    this.#news = Promise.withResolvers();
    return text;
  }

  write(text: string): void {
    if (!this.#isCut) this.#incoming.write(text);
  }

  /** Every program ends without a status. */
  cut(): void {
    this.#isCut = true;
    this.#news.resolve();
    for (const channel of this.#channels.values()) channel.end({ code: null, signal: null });
  }

  /** As with `ssh`, to kill a program here only hangs up on it. */
  openScope(): Carrier {
    const live = new Set<Started>();
    let isKilled = false;
    return {
      spawn: (launch) => {
        if (isKilled) throw new FailureError('stopped', 'It was stopped before its process could start.');
        const started = this.#start(launch);
        live.add(started);
        void started.ended.then(() => live.delete(started));
        return started;
      },
      takeStock: async () => {},
      async kill() {
        isKilled = true;
        for (const { child } of live) child.kill();
      },
    };
  }

  #start({ file, args }: Launch): Started {
    const id = ++this.#started;
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const ending = Promise.withResolvers<Ending>();
    const send = (request: Request): void => {
      if (!this.#channels.has(id)) return;
      this.#outgoing += `${JSON.stringify({ id, ...request })}\n`;
      this.#news.resolve();
    };
    const stdin = new Writable({
      write(bytes: Buffer, _encoding, done) {
        send({ data: bytes.toString('base64') });
        done();
      },
      final(done) {
        send({ end: true });
        done();
      },
    }).on('error', () => {});
    const end = (how: Ending): void => {
      if (!this.#channels.delete(id)) return;
      stdin.destroy();
      const drained = Promise.allSettled([stdout, stderr].map(drain));
      ending.resolve(withDeadline<unknown>(drained, DRAIN_MS, () => undefined).then(() => how));
    };
    const kill = (signal: NodeJS.Signals = 'SIGTERM'): boolean => {
      send({ drop: true });
      end({ code: null, signal });
      return true;
    };
    this.#channels.set(id, { stdout, stderr, end });
    send({ start: [file, ...args] });
    if (this.#isCut) this.cut();
    // There is no local process, and a target's scope uses no more of one than this.
    const child = Object.assign(new EventEmitter(), { stdin, stdout, stderr, kill });
    return { child: child as unknown as ChildProcessWithoutNullStreams, ended: ending.promise };
  }

  /** A line that is no frame means that output may be missing, which must not pass for the whole. */
  #receive(line: string): void {
    let frame: z.infer<typeof Frame>;
    try {
      frame = Frame.parse(JSON.parse(line));
    } catch {
      this.cut();
      return;
    }
    const channel = this.#channels.get(frame.id);
    if ('data' in frame) channel?.[frame.stream].write(Buffer.from(frame.data, 'base64'));
    else channel?.end({ code: frame.code, signal: frame.signal });
  }
}

function drain(stream: PassThrough): Promise<void> {
  if (stream.readableFlowing === null) stream.resume();
  return finished(stream.end());
}
