import { Brain, GitFork, Info, Rewind, RotateCw, TriangleAlert } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { hasEnded } from '../../shared/run-status.ts';
import { isLeased } from '../../shared/target.ts';
import { oneLine, stripControls } from '../../shared/text.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import type { Item, ItemOf } from '../../shared/transcript/outline.ts';
import { describeCost, totalTokens } from '../../shared/usage.ts';
import { IS_PHONE } from '../host/connection.ts';
import { useRuns } from '../stores/runs.ts';
import { openFork, openRewind } from '../stores/turn-dialogs.ts';
import { Button } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { dotted, formatCount } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { Moment } from '../ui/time.tsx';
import { AttachmentView } from './attachment-view.tsx';
import { Fold, type Folding } from './fold.tsx';
import { Prose } from './prose.tsx';
import { StepRow } from './step-row.tsx';
import { SubjectContext } from './subject.ts';
import { TodoList } from './todo-list.tsx';

const NOTICES = {
  info: [Info, 'text-muted'],
  retry: [RotateCw, 'text-ask'],
  warning: [TriangleAlert, 'text-ask'],
  error: [TriangleAlert, 'text-bad'],
} as const;

function CopyMessage({ text }: { text: string }): ReactNode {
  const look = 'absolute top-1 right-0.5 opacity-0 group-hover:opacity-100 focus-visible:opacity-100';
  return <CopyButton label="Copy message" text={() => text} className={look} />;
}

/** The run whose record holds a row. What came before a run is numbered below zero, and is not its own. */
function useOwner({ seq }: Item): number | undefined {
  const { runId } = use(SubjectContext);
  // A phone can neither rewind, fork nor read an attachment.
  return seq > 0 && !IS_PHONE ? runId : undefined;
}

/** The run that can be rewound or forked at a row. */
function useChangeable(item: Item): number | undefined {
  const id = useOwner(item);
  return useRuns(({ byId }) => isLeased(byId.get(id ?? 0) ?? {})) ? undefined : id;
}

function PromptRow({ item, open }: { item: ItemOf<'prompt'>; open: boolean }): ReactNode {
  const { text, turn, steered, rewound, attachments = [] } = item;
  const id = useOwner(item);
  const canRewind = useChangeable(item) !== undefined;
  return (
    <div className="py-2">
      <div className="group relative rounded-lg bg-raised px-3 py-2">
        <div className="mb-0.5 flex items-center gap-2 pr-5 text-xs text-muted">
          <span className="font-medium text-ink">{steered ? 'Received during the turn' : 'Prompt'}</span>
          <Moment at={item.at} />
          {/* An inline block is spared the line through its row. */}
          <span>{rewound && <span className="inline-block font-medium">Rewound</span>}</span>
          {id && canRewind && turn && !steered && !rewound && (
            <Button
              look="quiet"
              aria-label={`Rewind to before turn ${turn}`}
              className="-my-0.5 ml-auto"
              onClick={() => openRewind({ id, turn })}
            >
              <Rewind size={12} /> Rewind
            </Button>
          )}
        </div>
        <Prose text={text} plain whole={open} />
        <div className="mt-1.5 flex flex-wrap items-end gap-1.5 empty:hidden">
          {attachments.map((info) => (
            <AttachmentView key={info.id} runId={id} info={info} />
          ))}
        </div>
        <CopyMessage text={text} />
      </div>
    </div>
  );
}

function QueuedRow({ item }: { item: ItemOf<'queued-prompt'> }): ReactNode {
  // A run's pane lists its waiting messages above the box.
  const isListed = useOwner(item) !== undefined && item.state === 'queued';
  if (isListed || item.state === 'delivered' || item.state === 'dropped') return null;
  return (
    <p className="flex gap-2 px-1.5 py-0.5 text-muted wrap-anywhere">
      <Mark state={item.state === 'unsent' ? 'cancelled' : 'queued'} />{' '}
      {item.state === 'unsent' ? 'Not sent' : 'Queued'}: {oneLine(item.text, 200)}
    </p>
  );
}

function NoticeRow({ item, open }: { item: ItemOf<'notice'>; open: boolean }): ReactNode {
  const runId = useOwner(item);
  const [Icon, tone] = NOTICES[item.level];
  if (item.image)
    return (
      <div className="p-1.5">
        <AttachmentView runId={runId} info={item.image} />
      </div>
    );
  if (item.todos?.length)
    return (
      <div className="my-1 rounded-lg border px-2.5 py-1.5">
        <TodoList todos={item.todos} />
      </div>
    );
  return (
    <div className={`flex gap-2 px-1.5 py-0.5 ${tone}`}>
      <Icon size={14} role="img" aria-label={item.level} className="h-lh shrink-0" />
      <div className="min-w-0">
        <Prose text={item.text} plain whole={open} />
      </div>
    </div>
  );
}

function TurnEnd({ item }: { item: ItemOf<'turn-end'> }): ReactNode {
  const { status, text, usage, model, turn, rewound } = item;
  const id = useChangeable(item);
  const ending = status !== null && hasEnded(status) && status !== 'succeeded' ? status : undefined;
  const facts = dotted(
    model,
    totalTokens(usage) > 0 && `${formatCount(usage.inputTokens)} in`,
    usage.cachedTokens > 0 && `${formatCount(usage.cachedTokens)} cached`,
    totalTokens(usage) > 0 && `${formatCount(usage.outputTokens)} out`,
    describeCost(usage),
  );
  return (
    <div className="space-y-1 px-1.5 py-1">
      {(ending || text) && (
        <p
          className={`flex gap-2 whitespace-pre-wrap wrap-anywhere ${ending === 'cancelled' ? 'text-muted' : 'text-bad'}`}
        >
          <Mark state={ending ?? 'failed'} />
          {ending ? STATUS_LABELS[ending] : 'Turn failed'}
          {text && `: ${stripControls(text)}`}
        </p>
      )}
      <div className="flex items-center justify-between gap-2 text-xs text-muted">
        <p>{facts}</p>
        {id && turn && !rewound && (
          <Button look="quiet" aria-label={`Fork after turn ${turn}`} onClick={() => openFork({ id, turn })}>
            <GitFork size={12} /> Fork
          </Button>
        )}
      </div>
    </div>
  );
}

interface RowProps extends Folding {
  item: Item;
  cwd: string;
  live: boolean;
}

export function Row({ item, cwd, live, ...folding }: RowProps): ReactNode {
  switch (item.type) {
    case 'step':
      return <StepRow item={item} cwd={cwd} live={live} {...folding} />;
    case 'turn-end':
      return <TurnEnd item={item} />;
    case 'prompt':
      return <PromptRow item={item} open={folding.open} />;
    case 'plan':
      return (
        <div className="py-2">
          <div className="group relative rounded-lg border px-3 py-2">
            <p className="mb-0.5 flex gap-2 text-xs text-muted">
              <span className="font-medium text-ink">Plan</span>
              <Moment at={item.at} />
            </p>
            <Prose text={item.text} whole={folding.open} />
            <CopyMessage text={item.text} />
          </div>
        </div>
      );
    case 'text':
      return (
        <div className="group relative p-1.5 pr-7">
          <Prose text={item.text} whole={folding.open} />
          <CopyMessage text={item.text} />
        </div>
      );
    case 'reasoning': {
      const line = (
        <span className="flex min-w-0 gap-2 text-muted">
          <Brain size={14} className="h-lh shrink-0" />
          Reasoning
          {!folding.open && (
            <span className="truncate pr-0.5 italic">{oneLine(item.text, 200).replaceAll('**', '')}</span>
          )}
        </span>
      );
      return (
        <Fold line={line} {...folding}>
          <div className="text-muted">
            <Prose text={item.text} whole />
          </div>
        </Fold>
      );
    }
    case 'queued-prompt':
      return <QueuedRow item={item} />;
    case 'notice':
      return <NoticeRow item={item} open={folding.open} />;
  }
}
