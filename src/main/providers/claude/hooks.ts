import { z } from 'zod';
import type { Connection } from './connection.ts';

/** The hooks of settings, plugins, skills and agents. Belay's own is not among them. */
const Listing = z.object({
  hooks: z.array(z.object({ event: z.string() })),
  policy: z.object({ policyHookCount: z.number() }),
});

/** Whether a hook may run that does not wait for Belay. The CLI takes up new ones while it runs. */
export async function hasOtherHooks(connection: Connection): Promise<boolean> {
  const { hooks, policy } = Listing.parse(await connection.request('get_hooks_listing'));
  // A request for permission comes only after Belay has let the call go on.
  return policy.policyHookCount > 0 || hooks.some(({ event }) => event !== 'PermissionRequest');
}
