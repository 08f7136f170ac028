import type { UndoResult } from '../../../shared/undo.ts';
import type { HandlersOf } from '../../callers/handlers.ts';
import type { UndoService } from './service.ts';

export function undoHandlers(undo: UndoService, refreshCheck: (id: number) => Promise<void>): HandlersOf<'undo'> {
  /** Or the run would go on showing a result for the files as they were. */
  async function changing(id: number, work: Promise<UndoResult>): Promise<UndoResult> {
    const result = await work;
    if (result.applied) await refreshCheck(id);
    return result;
  }
  return {
    'undo.list': ({ id }) => undo.list(id),
    'undo.preview': (request) => undo.undo({ ...request, dryRun: true }),
    'undo.apply': (request) => changing(request.id, undo.undo(request)),
    'undo.redo': (request) => changing(request.id, undo.redo(request)),
    'undo.revert': (request) => changing(request.id, undo.revert(request)),
  };
}
