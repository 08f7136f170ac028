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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toFailure(error: unknown): Failure {
  return { kind: error instanceof FailureError ? error.kind : 'other', message: messageOf(error) };
}
