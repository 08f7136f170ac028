import { z } from 'zod';
import { HunkRange, type UndoPlan, type UndoResult, type UndoState } from '../undo.ts';
import { returns } from './method.ts';

const Positive = z.number().int().positive();
const OfRun = z.strictObject({ id: Positive });
const Undo = OfRun.extend({
  /** By default the last turn that changed files and is not undone. */
  turn: Positive.optional(),
  /** Every later turn too, all or nothing. Then it is no error if there is nothing to take back. */
  onward: z.boolean().default(false),
  leaveOut: z.array(z.string()).default([]),
});
/** The version of the plan that a person saw. Nothing is changed if the outcome would now be another. */
const version = z.string().optional();

export const undoApi = {
  'undo.list': returns<UndoState>()(OfRun),
  'undo.preview': returns<UndoPlan>()(Undo),
  'undo.apply': returns<UndoResult>()(Undo.extend({ version, tellAgent: z.boolean().default(true) })),
  /** Puts back what the latest undo or revert took, or the latest of `turn`. */
  'undo.redo': returns<UndoResult>()(
    OfRun.extend({ turn: z.number().int().min(0).optional(), dryRun: z.boolean().default(false), version }),
  ),
  /** Takes back one file of a change set, or one hunk of it. `tree` is that of the set as it was shown. */
  'undo.revert': returns<UndoResult>()(
    OfRun.extend({ turn: z.number().int().min(0), tree: z.string(), path: z.string(), hunk: HunkRange.optional() }),
  ),
};
