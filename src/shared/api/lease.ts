import { z } from 'zod';
import { LeaseName } from '../target.ts';
import { returns } from './method.ts';

/** Paperclip brings a sandbox for one heartbeat. A connection holds at most one, and carries all that goes to it. */
export const leaseApi = {
  /** From now on `name` is a target for this connection's run. */
  'lease.open': returns<void>()(
    z.strictObject({
      name: LeaseName,
      /** Starts the marker of each process there, and the name of each folder. */
      marker: z.string().regex(/^[0-9a-f]{16}$/),
      /** About how long the sandbox takes to answer. */
      roundTripMs: z.number().min(0).max(60_000),
    }),
  ),
  /** Waits for text to pass to the far end. `null` once there will be no more. */
  'lease.read': returns<string | null>()(z.void()),
  /** Text from the far end, or `null` if that is lost. */
  'lease.write': returns<void>()(z.strictObject({ text: z.string().nullable() })),
  /** Returns when Belay has read the run's changes and left the sandbox. */
  'lease.close': returns<void>()(z.void()),
  /** Tells of trouble after the run has ended, such as files that did not come back. */
  'lease.warn': returns<void>()(z.strictObject({ id: z.number().int(), text: z.string().max(2000) })),
};
