import { messageOf } from '../../../shared/failure.ts';
import { oneLine, stripControls } from '../../../shared/text.ts';
import type { AgentProcess } from './cli.ts';
import { readLines } from './lines.ts';
import type { Launch, ProcessScope } from './scope.ts';
import { type Direction, traceProtocol } from './trace.ts';

const MAX_PROTOCOL_LINE_BYTES = 32 * 1024 * 1024;
const MAX_STDERR_LINE_BYTES = 64 * 1024;
const STDERR_LINES_KEPT = 12;

export interface ProtocolWatcher {
  /** Labels the trace. A process that belongs to no run, such as one that reads an account, is never traced. */
  runId?: number;
  /** A message may have been lost, so the conversation cannot be trusted to go on. */
  broken(problem: string): void;
  /** A line that never was a message, such as a wrapper's banner. */
  noise(line: string): void;
}

/** Codex drops a line that holds half a surrogate pair, as text cut inside an emoji does, and never answers it. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.toWellFormed() : value;
}

export function startAgentProcess(
  scope: Pick<ProcessScope, 'spawn'>,
  launch: Launch,
  watcher: ProtocolWatcher,
): AgentProcess {
  const { child, ended } = scope.spawn(launch);
  let receiveMessage: (message: unknown) => void = () => {};
  let receiveStderr: (line: string) => void = () => {};
  let stderr: string[] = [];
  const trace = (direction: Direction, message: unknown): void => {
    if (watcher.runId !== undefined) traceProtocol(watcher.runId, direction, message);
  };

  readLines(child.stdout, MAX_PROTOCOL_LINE_BYTES, {
    tooLong: () => watcher.broken('sent a line of more than 32 MB'),
    line(text) {
      if (!text.startsWith('{')) {
        trace('from CLI', text);
        return watcher.noise(text);
      }
      let message: unknown;
      try {
        message = JSON.parse(text);
      } catch {
        trace('from CLI', text);
        return watcher.broken(`sent a line that is not valid JSON: ${oneLine(text, 120)}`);
      }
      try {
        trace('from CLI', message);
        receiveMessage(message);
      } catch (error) {
        watcher.broken(`sent a message that Belay could not follow (${oneLine(messageOf(error), 200)})`);
      }
    },
  });
  readLines(child.stderr, MAX_STDERR_LINE_BYTES, {
    tooLong: () => {},
    line(text) {
      trace('stderr', text);
      stderr = [...stderr.slice(1 - STDERR_LINES_KEPT), oneLine(text, 500)];
      receiveStderr(stripControls(text));
    },
  });

  return {
    pid: child.pid,
    stdin: child.stdin,
    send(message) {
      if (!child.stdin.writable) return;
      trace('to CLI', message);
      child.stdin.write(`${JSON.stringify(message, wellFormed)}\n`);
    },
    onMessage(receive) {
      receiveMessage = receive;
    },
    onStderr(receive) {
      receiveStderr = receive;
    },
    exited: ended.then(({ code, signal, error }) => ({ code, signal, stderr: error?.message ?? stderr.join('\n') })),
    kill: (signal) => void child.kill(signal),
  };
}
