import type { HandlersOf } from '../../callers/handlers.ts';
import type { UndoService } from './service.ts';

export function undoHandlers(undo: UndoService): HandlersOf<'undo'> {
  return {
    'undo.list': ({ id }) => undo.list(id),
    'undo.preview': (request) => undo.undo({ ...request, dryRun: true }),
    'undo.apply': (request) => undo.undo(request),
    'undo.redo': (request) => undo.redo(request),
    'undo.revert': (request) => undo.revert(request),
  };
}
