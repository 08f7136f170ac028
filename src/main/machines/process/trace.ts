import { activeTracer } from '../../storage/logger.ts';

export type Direction = 'to CLI' | 'from CLI' | 'stderr';

/** How every CLI's protocol names a message that carries a piece of streamed text. */
const STREAMED = /delta|chunk/i;
/** The fields that say what a message is and what it belongs to. */
const LABEL = /^(?:jsonrpc|method|event|sessionUpdate|(?:\w+_)?(?:type|id)|\w+Id)$/;

/** Writes one message to `trace.log`, if tracing is on. */
export function traceProtocol(runId: number, direction: Direction, message: unknown): void {
  activeTracer()?.info({ run: runId, direction, message: withoutStreamedText(message) });
}

/** A secret that is split over two messages cannot be masked in either, so of streamed text only the length is kept. */
export function withoutStreamedText(message: unknown): unknown {
  if (!isStreamed(message)) return message;
  const lengthOnly = (key: string, value: unknown): unknown =>
    typeof value === 'string' && !LABEL.test(key) ? `[${value.length} characters]` : value;
  return JSON.parse(JSON.stringify(message, lengthOnly));
}

function isStreamed(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(
    ([key, item]) =>
      /delta/i.test(key) || (typeof item === 'string' ? LABEL.test(key) && STREAMED.test(item) : isStreamed(item)),
  );
}
