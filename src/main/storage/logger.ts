import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import pino, { type Logger } from 'pino';
import { createStream, type RotatingFileStream } from 'rotating-file-stream';
import { Redactor } from './masking/redact.ts';

/** A file that reaches its size becomes `NAME.1`, and so on up to `OLD_FILES_KEPT`. */
const FILE_SIZES = { 'host.log': '1M', 'window.log': '1M', 'trace.log': '20M' } as const;
const OLD_FILES_KEPT = 2;
type FileName = keyof typeof FILE_SIZES;

export function logFolderOf(dataFolder: string): string {
  return join(dataFolder, 'logs');
}

/** The log of this process. Until one is open, warnings and errors only go to stderr. */
export class Log {
  /** The host puts its own here, which also knows the secrets of the login shell and of each run. */
  redactor: Redactor;
  /** Whether `trace.log` takes what passes between runs and their CLIs. */
  tracing = false;
  readonly #folder: string;
  readonly #streams = new Map<FileName, RotatingFileStream>();
  readonly #mainFile: FileName;

  /** Two processes cannot rotate one file, so a window that is not the host has its own. */
  constructor(dataFolder: string, owner: 'host' | 'window', env: Record<string, string>) {
    this.redactor = new Redactor(env);
    this.#folder = logFolderOf(dataFolder);
    this.#mainFile = `${owner}.log`;
    current = this;
  }

  write(line: string, name: FileName = this.#mainFile): void {
    (this.#streams.get(name) ?? this.#open(name)).write(line);
  }

  async close(): Promise<void> {
    if (current === this) current = undefined;
    await Promise.allSettled([...this.#streams.values()].map((stream) => finished(stream.end())));
  }

  #open(name: FileName): RotatingFileStream {
    const options = { path: this.#folder, size: FILE_SIZES[name], rotate: OLD_FILES_KEPT, mode: 0o600 };
    // A full disk costs the lines that were waiting, never the host. The next line opens the file again.
    const stream = createStream(name, options).on('error', () => this.#streams.delete(name));
    this.#streams.set(name, stream);
    return stream;
  }
}

let current: Log | undefined;

interface Entry {
  level: string;
  msg?: string;
  err?: { stack?: string };
}

/** Masks the parsed entry: in JSON text, an escaped quote or line break would hide a secret from the patterns. */
function maskedLogger(write: (entry: Entry, line: string) => void): Logger {
  const options = {
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  return pino(options, {
    write(unmasked) {
      const entry = (current?.redactor ?? new Redactor({})).value(JSON.parse(unmasked) as Entry, 'printed');
      write(entry, `${JSON.stringify(entry)}\n`);
    },
  });
}

export const logger: Logger = maskedLogger(({ level, msg, err }, line) => {
  current?.write(line);
  if (level !== 'info') console.error(`belay: ${[msg, err?.stack].filter(Boolean).join(' ')}`);
});

const tracer = maskedLogger((_entry, line) => current?.write(line, 'trace.log'));

/** The logger behind `trace.log`, or nothing while tracing is off. */
export function activeTracer(): Logger | undefined {
  return current?.tracing ? tracer : undefined;
}

/** For `catch`, where nobody waits who could be told. */
export function logFailure(message: string): (error: unknown) => void {
  return (err) => logger.error({ err }, message);
}

/** For a process that is a host or a window. Call it once. */
export function logStrayErrors(): void {
  // Whoever started us in the background stops reading once we are up.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  // A fault in one run's handling must not end every other run.
  process.on('unhandledRejection', logFailure('A promise failed, and nothing handled it.'));
  process.on('uncaughtExceptionMonitor', logFailure('An error was thrown, and nothing caught it.'));
}

/** Call it before an exit: lines are written in the background, and the last ones matter most. */
export async function closeLog(): Promise<void> {
  await current?.close();
}
