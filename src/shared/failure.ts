export type FailureKind =
  | 'signed-out'
  | 'quota'
  | 'network'
  | 'crash'
  /** The CLI is absent, too old, or cannot do what was asked. */
  | 'unsupported'
  /** The conversation is unknown, expired, or held by another process. */
  | 'conversation'
  | 'protocol'
  | 'timeout'
  /** The check failed at its last attempt. */
  | 'check'
  | 'denied'
  | 'stopped'
  | 'other';

/** Why a run did not succeed. `message` names the cause and the remedy. */
export interface Failure {
  kind: FailureKind;
  message: string;
  /** When a spent quota comes back, in epoch ms. */
  resetsAt?: number;
}

/** Thrown by an adapter that knows why it cannot go on. */
export class FailureError extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** Told by its shape, since the bridge and the hook start faster without zod. */
function isSchemaError(error: unknown): error is { issues: { path: PropertyKey[] }[] } {
  return error instanceof Error && error.name === 'ZodError';
}

export function messageOf(error: unknown): string {
  // Its own message is a page of JSON.
  if (isSchemaError(error)) {
    const place = error.issues[0]?.path.join('.');
    return `Belay cannot read ${place ? `the “${place}” in ` : ''}what it was given. The program that wrote it may be newer than Belay.`;
  }
  return error instanceof Error ? error.message : String(error);
}

export function toFailure(error: unknown): Failure {
  return { kind: error instanceof FailureError ? error.kind : 'other', message: messageOf(error) };
}
