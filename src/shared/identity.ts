import { z } from 'zod';

/** No CLI, shell or loader gives these names a meaning, so a caller cannot widen a run's access through them. */
export const IdentityName = z.string().regex(/^PAPERCLIP_[A-Z0-9_]+$/);

/** The variables by which a run's agent acts in Paperclip. They stay in memory, and go when the run ends. */
export const Identity = z.record(
  IdentityName,
  z
    .string()
    .max(32_000)
    .refine((value) => !value.includes('\0'), 'A variable cannot hold a NUL character'),
  { error: 'Only variables named PAPERCLIP_* are accepted' },
);
export type Identity = z.infer<typeof Identity>;
