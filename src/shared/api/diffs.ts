import { z } from 'zod';
import { returns } from './method.ts';

export interface Patch {
  /** A unified diff with credentials masked. It has a heading for each turn if there are several. */
  text: string;
  /** Sentences on what it leaves out, or has that the files no longer do. */
  warnings: string[];
}

export const diffsApi = {
  /** All of a run's changes, or those of one turn, or of one file or folder from the top of the repository. */
  'diffs.text': returns<Patch>()(
    z.strictObject({
      id: z.number().int().positive(),
      turn: z.number().int().positive().optional(),
      path: z.string().optional(),
    }),
  ),
};
