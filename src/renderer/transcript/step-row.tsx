import type { ReactNode } from 'react';
import type { RunStatus } from '../../shared/run-status.ts';
import { oneLine, stripControls } from '../../shared/text.ts';
import { formatDuration } from '../../shared/transcript/format.ts';
import type { ItemOf } from '../../shared/transcript/outline.ts';
import type { Step, StepState } from '../../shared/transcript/step.ts';
import { isOpen } from '../../shared/transcript/step-events.ts';
import { Change } from '../inbox/request-body.tsx';
import { dotted } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { FileLink } from './file-link.tsx';
import { guessReference } from './file-reference.ts';
import { Fold, type Folding } from './fold.tsx';

const STATES: Record<StepState, [RunStatus, string]> = {
  running: ['running', 'Running'],
  asking: ['waiting', 'Needs approval'],
  ok: ['succeeded', 'Done'],
  failed: ['failed', 'Failed'],
  denied: ['blocked', 'Denied'],
  stopped: ['cancelled', 'Not finished'],
};
const WELL = 'rounded-md bg-well p-2 font-mono text-[12px] leading-4.5 whitespace-pre-wrap wrap-anywhere';
/** A longer title may not fit its line, so it is repeated inside. */
const SHORT_TITLE = 40;

function outcome({ state, verdict, exitCode, kind, startedAt, endedAt = startedAt }: Step): string {
  if (state === 'denied') return verdict ?? 'denied';
  if (state === 'stopped') return verdict ?? 'not finished';
  if (state === 'asking') return 'needs approval';
  const timed = (kind === 'run' || kind === 'agent') && endedAt > startedAt;
  return dotted(
    state === 'failed' && (exitCode ? `exit ${exitCode}` : 'failed'),
    verdict,
    timed && formatDuration(endedAt - startedAt),
  );
}

interface StepRowProps extends Folding {
  item: ItemOf<'step'>;
  cwd: string;
  /** Whether a step without a result may still get one. */
  live: boolean;
}

export function StepRow({ item, cwd, live, ...folding }: StepRowProps): ReactNode {
  const step: Step = !live && isOpen(item.step) ? { ...item.step, state: 'stopped' } : item.step;
  const { title, output, changes } = step;
  const [mark, label] = STATES[step.state];
  const tone = { failed: 'text-bad', denied: 'text-bad', asking: 'text-ask' }[step.state as string] ?? 'text-muted';
  const file = step.kind === 'read' || step.kind === 'edit' ? guessReference(title) : undefined;
  const repeatsTitle =
    item.files.length === 0 && (file !== undefined || title.length > SHORT_TITLE || title !== oneLine(title, 400));
  const hasOutput = output.trim() !== '';
  const line = (
    <span className="flex min-w-0 gap-2 font-mono text-[12px]">
      <Mark state={mark} label={label} />
      <span className="min-w-[4ch] shrink-0 text-muted">{step.kind}</span>
      <span className="truncate">{oneLine(title, 400) || '(began earlier)'}</span>
      {changes && changes.added > 0 && <span className="text-good">+{changes.added}</span>}
      {changes && changes.removed > 0 && <span className="text-bad">-{changes.removed}</span>}
      <span className={`max-w-[min(32ch,40%)] shrink-0 truncate font-sans ${tone}`} title={step.verdict}>
        {outcome(step)}
      </span>
    </span>
  );
  return (
    <Fold line={line} {...folding}>
      {(repeatsTitle || hasOutput || item.files.length > 0 || step.verdict) && (
        <>
          {repeatsTitle && (
            <p className={WELL}>
              <FileLink to={file}>
                <Revealed text={title} />
              </FileLink>
            </p>
          )}
          {step.verdict && <p className="text-xs text-muted first-letter:uppercase">{step.verdict}</p>}
          {item.files.map((change) => (
            <Change
              key={change.path}
              change={change}
              cwd={cwd}
              link={(name) => (
                <FileLink to={change.kind === 'delete' ? undefined : { path: change.movedTo ?? change.path }}>
                  {name}
                </FileLink>
              )}
            />
          ))}
          {hasOutput && (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
            <figure tabIndex={0} aria-label="Output" className={`${WELL} max-h-80 overflow-y-auto text-muted`}>
              {step.cut && '… (start of output left out)\n'}
              {stripControls(output).trimEnd()}
            </figure>
          )}
        </>
      )}
    </Fold>
  );
}
