import type { desktopApi } from '../../shared/api/desktop.ts';
import type { MethodName, Output, ParsedInput } from '../../shared/api/index.ts';
import type { Caller } from './caller.ts';

export type HostMethod = Exclude<MethodName, keyof typeof desktopApi>;

export type Handlers<M extends HostMethod = HostMethod> = {
  [K in M]: (input: ParsedInput<K>, caller: Caller) => Output<K> | Promise<Output<K>>;
};

/** The handlers of one subject, such as `runs`. */
export type HandlersOf<Subject extends string> = Handlers<Extract<HostMethod, `${Subject}.${string}`>>;

/** How long a call that waits for news is held before it returns without any. */
export const LONG_POLL_MS = 30_000;
