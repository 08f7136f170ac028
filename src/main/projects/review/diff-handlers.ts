import type { AgentReview } from '../../../shared/api/diffs.ts';
import { parseFindings } from '../../../shared/findings.ts';
import type { Run } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import type { HandlersOf } from '../../callers/handlers.ts';
import type { SiteParts } from '../checkpoints/site.ts';
import { readChangedFile } from './file-lines.ts';
import { type PatchParts, readPatch } from './patch.ts';

interface Parts extends PatchParts, SiteParts {
  runs: { get(ref: { id: number }): Run };
}

export function diffHandlers(parts: Parts): HandlersOf<'diffs'> {
  const { runs } = parts;
  const { changeStore, reviewStore } = parts.projects;
  function reviewBy(id: number): AgentReview {
    const { provider, status, error, progress, ...reviewer } = runs.get({ id });
    const answer = isResting(status) ? reviewer.answer : null;
    const findings = answer ? parseFindings(answer, reviewStore.prompts(id)[0] ?? '') : [];
    const problem = [error?.message ?? [], reviewer.warnings].flat().join('\n') || null;
    return { reviewerId: id, provider, status, turn: progress.turns, answer, problem, findings };
  }
  return {
    'diffs.text': ({ id, ...scope }) => readPatch(parts, runs.get({ id }), scope),
    'diffs.ofSet'({ id, turn }) {
      const run = runs.get({ id });
      const set = changeStore.sets(run).find((each) => each.turn === turn);
      if (!set) throw new Error(`No changes are recorded for turn ${turn} of run ${id}.`);
      return { set, diffs: changeStore.diffs(run, turn) };
    },
    'diffs.fileLines': ({ id, ...file }) => readChangedFile(parts, runs.get({ id }), file),
    'diffs.reviews': ({ id }) => reviewStore.reviewersOf(id).map(reviewBy),
  };
}
