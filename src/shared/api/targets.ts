import { z } from 'zod';
import type { TargetReport } from '../provider.ts';
import { TargetName } from '../target.ts';
import { returns } from './method.ts';

export const targetsApi = {
  /** Connects afresh to a target, or to each of a pool, and so reads the login's variables again. */
  'targets.test': returns<TargetReport[]>()(z.strictObject({ name: TargetName })),
  /** A folder there as a run would have it: absolute, with links resolved. */
  'targets.realFolder': returns<string>()(z.strictObject({ name: TargetName, folder: z.string() })),
  /** The names of the folders in a folder there, without hidden ones. */
  'targets.folders': returns<string[]>()(z.strictObject({ name: TargetName, folder: z.string() })),
};
