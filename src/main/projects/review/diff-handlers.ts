import type { Run } from '../../../shared/run.ts';
import type { HandlersOf } from '../../callers/handlers.ts';
import { type PatchParts, readPatch } from './patch.ts';

export function diffHandlers(parts: PatchParts & { runs: { get(ref: { id: number }): Run } }): HandlersOf<'diffs'> {
  return {
    'diffs.text': ({ id, ...scope }) => readPatch(parts, parts.runs.get({ id }), scope),
  };
}
