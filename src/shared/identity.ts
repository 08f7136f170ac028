import { z } from 'zod';

/** No CLI, shell or loader gives these names a meaning, so a caller cannot widen a run's access through them. */
export const IdentityName = z.string().regex(/^PAPERCLIP_[A-Z0-9_]+$/);

/**
 * The variables by which a run's agent acts in Paperclip, and those that are set for it there. They stay in memory, and
 * go when the run ends. The host decides which names it takes.
 */
export const Identity = z.record(
  z.string(),
  z
    .string()
    .max(32_000)
    .refine((value) => !value.includes('\0'), 'A variable cannot hold a NUL character'),
);
export type Identity = z.infer<typeof Identity>;
