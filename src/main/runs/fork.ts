import { randomUUID } from 'node:crypto';
import type { Input } from '../../shared/api/index.ts';
import type { Message, MessagePart } from '../../shared/message.ts';
import { CliOptions, type Run } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import type { Caller } from '../callers/caller.ts';
import { findRole } from '../providers/roles.ts';
import { requestFor } from './hand-off.ts';
import { type KnownTurn, knownTurns, recollectionOf } from './known-turns.ts';
import type { Launcher } from './launcher.ts';
import type { RunParts } from './parts.ts';

/** The source goes on untouched, even in the middle of a later turn. */
export async function fork(
  { runs, store, providers, worktrees, tracker, undoNews, dataFolder }: RunParts,
  launcher: Launcher,
  { id, turn, prompt, attachments, provider: wanted, isolation }: Input<'runs.fork'>,
  caller: Caller,
): Promise<Run> {
  const run = runs.read({ id });
  await worktrees.checkPresent(run);
  const turns = knownTurns(store, id);
  const end = (turn === undefined ? turns.findLast((each) => each.end) : findTurn(turns, turn, id))?.end;
  if (!end) throw new Error(`A fork begins where a turn has ended. Wait for run ${id}, or interrupt it.`);
  const provider = providers.get(wanted ?? run.provider);
  const isSame = provider.id === run.provider;
  const point = isSame ? end.point : undefined;
  const base = requestFor({ ...run, run }, provider, prompt);
  const forkedFrom = { runId: id, turn: end.turn ?? run.progress.turns, seq: end.seq, point };
  const commit = isolation && (await tracker.commitAfter(run, forkedFrom.turn));
  const request = {
    ...base,
    ...(isSame && CliOptions.parse(run.options)),
    agent: isSame ? run.options.agent : findRole(dataFolder, run.options.agent)?.name,
    attachments,
    isolation: isolation ?? base.isolation,
    base: commit ?? base.base,
    keepOpen: true,
  };
  const origin = { forkedFrom, pendingStart: point ?? 'summary', pendingFiles: commit ? true : undefined } as const;
  // A person's fork is no part of the team that the source works in.
  const started = await launcher.start(request, caller, { ...run, parentId: null }, origin);
  if (!isolation) undoNews.passOn(id, started.id, recollectionOf(turns.filter(({ fromSeq }) => fromSeq < end.seq)));
  if (isolation && !commit) {
    runs
      .find(started.id)
      ?.warn(`Run ${id} kept no files from that turn, so this worktree starts from the last commit.`);
  }
  return runs.read({ id: started.id });
}

/** The CLI's old conversation stays whole: the run goes on in a fork of it. */
export function rewind({ runs, store, journal, conversations, undoNews }: RunParts, id: number, turn: number): Message {
  const run = runs.read({ id });
  if (!isResting(run.status)) throw new Error(`Run ${id} is working. Interrupt it first.`);
  conversations.check(run, id);
  const turns = knownTurns(store, id);
  const first = findTurn(turns, turn, id);
  const kept = turns.slice(0, turns.indexOf(first));
  const before = kept.at(-1);
  const start = before ? before.end : run.forkedFrom;
  if (run.resumed && !start?.point) {
    throw new Error(
      `Run ${id} took up an older conversation, which a rewind to turn ${turn} would lose. Fork it instead.`,
    );
  }
  const { text, attachments = [] } = first.prompt;
  const parts: MessagePart[] = attachments.map((info) => ({
    ...info,
    type: 'attachment',
    content: store.messages.contentOf(id, info.id),
  }));

  runs.find(id)?.dispatch({ type: 'detach' });
  runs.edit(id, (edited) => {
    const pendingStart = start?.point ?? (before || run.forkedFrom ? 'summary' : undefined);
    Object.assign(edited, { conversationId: null, pendingStart, answer: null, context: undefined, todos: undefined });
    journal.append(edited, { type: 'rewound', turn, fromSeq: first.fromSeq }, Date.now());
  });
  undoNews.tellAgain(id, recollectionOf(kept));
  return { id: randomUUID(), parts: [{ type: 'text', text }, ...parts] };
}

/** A turn that was paused has one number at its start, and a higher one at its end. */
function findTurn(turns: KnownTurn[], turn: number, runId: number): KnownTurn {
  const found = turns.findLast(({ prompt }) => prompt.turn === turn) ?? turns.find(({ end }) => end?.turn === turn);
  if (!found) throw new Error(`Run ${runId} has no turn ${turn}, or it has been rewound.`);
  return found;
}
