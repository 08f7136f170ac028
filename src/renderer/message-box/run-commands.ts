import { call } from '../host/connection.ts';
import { openFork, openRewind } from '../stores/turn-dialogs.ts';
import { openUndo } from '../stores/undo-dialog.ts';
import { inability } from './turn-settings.ts';
import type { BoxCommand } from './use-composer.ts';

const PAGE = 1000;

function turnNumber(args: string): number | undefined {
  if (args !== '' && !/^[1-9]\d*$/.test(args)) throw new Error('Give the number of a turn, or nothing.');
  return args === '' ? undefined : Number(args);
}

/** The last turn that has not been rewound. */
async function lastKnownTurn(id: number): Promise<number> {
  for (let before = Number.MAX_SAFE_INTEGER; before > 1; ) {
    const page = await call('runs.eventsBefore', { id, before, limit: PAGE });
    if (page.length === 0) break;
    for (const { seq, event } of page.toReversed()) {
      if (seq >= before) continue;
      if (event.type === 'prompt' && event.turn && !event.steered) return event.turn;
      before = event.type === 'rewound' ? event.fromSeq : seq;
    }
  }
  throw new Error('There is no turn to rewind.');
}

/** The commands that act on a run's turns. `run` is its id, or the reason why there is none. */
export function runCommands(provider: string, run: number | string): BoxCommand[] {
  const onRun = (act: (id: number, args: string) => unknown, refusal?: string): Partial<BoxCommand> =>
    typeof run === 'string' ? { refusal: run } : { refusal, run: (args) => act(run, args) };
  return [
    {
      name: 'undo',
      argumentHint: '[turn]',
      description: 'Take back a turn’s changes to files',
      ...onRun((id, args) => openUndo({ id, turn: turnNumber(args) })),
    },
    {
      name: 'redo',
      argumentHint: '[turn]',
      description: 'Put back what was undone',
      ...onRun((id, args) => openUndo({ id, turn: turnNumber(args), redo: true })),
    },
    {
      name: 'rewind',
      argumentHint: '[turn]',
      description: 'Take a message back, to edit it and send it again',
      ...onRun(async (id, args) => openRewind({ id, turn: turnNumber(args) ?? (await lastKnownTurn(id)) })),
    },
    {
      name: 'fork',
      argumentHint: '[message]',
      description: 'Go on from here in a new run',
      ...onRun((id, prompt) => openFork({ id }, prompt), inability(provider, 'fork')),
    },
  ];
}
