import { Brain, Copy, Info, RotateCw, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasEnded } from '../../shared/run.ts';
import { oneLine, stripControls } from '../../shared/text.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import type { Item, ItemOf } from '../../shared/transcript/outline.ts';
import { totalTokens } from '../../shared/usage.ts';
import { call } from '../host/connection.ts';
import { IconButton } from '../ui/button.tsx';
import { dotted, formatCost, formatCount } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { Moment } from '../ui/time.tsx';
import { announce, attempt } from '../ui/toasts.tsx';
import { Fold, type Folding } from './fold.tsx';
import { Prose } from './prose.tsx';
import { StepRow } from './step-row.tsx';

const NOTICES = {
  info: [Info, 'text-muted'],
  retry: [RotateCw, 'text-ask'],
  warning: [TriangleAlert, 'text-ask'],
  error: [TriangleAlert, 'text-bad'],
} as const;

function CopyButton({ text }: { text: string }): ReactNode {
  return (
    <IconButton
      icon={Copy}
      label="Copy message"
      className="absolute top-1 right-0.5 bg-panel opacity-0 group-hover:opacity-100 focus-visible:opacity-100"
      onClick={() => attempt(call('desktop.copy', { text }).then(() => announce('Copied')))}
    />
  );
}

function TurnEnd({ item: { status, text, usage, model } }: { item: ItemOf<'turn-end'> }): ReactNode {
  const ending = status !== null && hasEnded(status) && status !== 'succeeded' ? status : undefined;
  const facts = dotted(
    model,
    totalTokens(usage) > 0 && `${formatCount(usage.inputTokens)} in`,
    usage.cachedTokens > 0 && `${formatCount(usage.cachedTokens)} cached`,
    totalTokens(usage) > 0 && `${formatCount(usage.outputTokens)} out`,
    usage.costUsd !== null && formatCost(usage.costUsd),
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
      {facts && <p className="text-xs text-muted">{facts}</p>}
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
    case 'plan':
      return (
        <div className="py-2">
          <div className={`group relative rounded-lg px-3 py-2 ${item.type === 'plan' ? 'border' : 'bg-raised'}`}>
            <p className="mb-0.5 flex gap-2 text-xs text-muted">
              <span className="font-medium text-ink">{item.type === 'plan' ? 'Plan' : 'Prompt'}</span>
              <Moment at={item.at} />
            </p>
            <Prose text={item.text} plain={item.type === 'prompt'} whole={folding.open} />
            <CopyButton text={item.text} />
          </div>
        </div>
      );
    case 'text':
      return (
        <div className="group relative p-1.5">
          <Prose text={item.text} whole={folding.open} />
          <CopyButton text={item.text} />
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
      return (
        <p className="flex gap-2 px-1.5 py-0.5 text-muted wrap-anywhere">
          <Mark state={item.state === 'unsent' ? 'cancelled' : 'queued'} />{' '}
          {item.state === 'unsent' ? 'Not sent' : 'Queued'}: {oneLine(item.text, 200)}
        </p>
      );
    case 'notice': {
      const [Icon, tone] = NOTICES[item.level];
      return (
        <div className={`flex gap-2 px-1.5 py-0.5 ${tone}`}>
          <Icon size={14} role="img" aria-label={item.level} className="h-lh shrink-0" />
          <div className="min-w-0">
            <Prose text={item.text} plain whole={folding.open} />
          </div>
        </div>
      );
    }
  }
}
