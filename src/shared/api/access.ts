import { z } from 'zod';
import { Access } from '../access.ts';
import type { SandboxProof } from '../provider.ts';
import type { Run } from '../run.ts';
import { TargetName } from '../target.ts';
import { returns } from './method.ts';

const Id = z.number().int().positive();

export const accessApi = {
  /** Returns once the new level holds. `planId` is the card of a plan to approve with it. */
  'access.change': returns<Run>()(z.strictObject({ id: Id, access: Access, planId: Id.optional() })),
  /** The top folder of the project that holds a folder, and the level that Settings gives a run there. */
  'access.ofFolder': returns<{ project: string; level: Access | null }>()(
    z.strictObject({ cwd: z.string(), target: TargetName.optional() }),
  ),
  /** Tries a write that the provider's sandbox must stop. The answer is kept until `refresh`. */
  'access.proof': returns<SandboxProof>()(
    z.strictObject({ provider: z.string(), target: TargetName.optional(), refresh: z.boolean().default(false) }),
  ),
};
