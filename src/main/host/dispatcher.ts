import type { HostStatus } from '../../shared/api/host.ts';
import { type Call, parseInput } from '../../shared/api/index.ts';
import { messageOf } from '../../shared/failure.ts';
import type { Caller } from '../callers/caller.ts';
import type { Handlers, HostMethod } from '../callers/handlers.ts';
import { authorize } from '../callers/rights.ts';
import { explainStorageError, runsDatabase, sqliteCode } from '../storage/database.ts';
import type { Services } from './services.ts';

export type CallAs = (caller: Caller) => Call;

/** What a call meets that was still under way when the host stopped. */
const DATABASE_CLOSED = /^(?:database is not open|statement has been finalized)$/;

/** Every call, from wherever, is validated and authorized here, and its error is masked. */
export function dispatcher(
  { settings, redactor, dataFolder }: Services,
  mode: HostStatus['mode'],
  handlers: Handlers,
): CallAs {
  return (caller) => {
    async function call(method: HostMethod, input: unknown): Promise<unknown> {
      try {
        const parsed = parseInput(method, input);
        authorize(method, caller, { mode, terminalApprovals: settings.values.terminalApprovals });
        const handler = handlers[method] as ((input: unknown, caller: Caller) => unknown) | undefined;
        if (!handler) throw new Error(`${method} needs the desktop app.`);
        return await handler(parsed, caller);
      } catch (error) {
        if (DATABASE_CLOSED.test(messageOf(error))) throw new Error('Belay has quit. Runs are kept: ask again.');
        throw new Error(
          redactor.text(sqliteCode(error) ? explainStorageError(error, runsDatabase(dataFolder)) : messageOf(error)),
        );
      }
    }
    return call as Call;
  };
}
