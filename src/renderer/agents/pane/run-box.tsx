import { CircleStop, CornerDownLeft } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent } from 'react';
import type { Approval } from '../../../shared/approval.ts';
import { LOCAL_KEYS } from '../../../shared/commands.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { hasEnded } from '../../../shared/run-status.ts';
import { call } from '../../host/connection.ts';
import { SETTLE_MS } from '../../inbox/use-steady.ts';
import { BoxProblem, MessageBox } from '../../message-box/message-box.tsx';
import { messagesOfRun } from '../../message-box/recall.ts';
import { runCommands } from '../../message-box/run-commands.ts';
import { isWorking, tuningOf } from '../../message-box/run-tuning.ts';
import { TurnControls } from '../../message-box/turn-controls.tsx';
import { inability, tuningCommands } from '../../message-box/turn-settings.ts';
import { useComposer } from '../../message-box/use-composer.ts';
import { decide } from '../../stores/approvals.ts';
import { draftKey } from '../../stores/drafts.ts';
import { markSent } from '../../stores/message-drafts.ts';
import { messageBoxId } from '../../stores/panes.ts';
import { useProviderLabel, useProviders } from '../../stores/providers.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { formatCount } from '../../ui/format.ts';
import { isShortcut, sendOnEnter, shortcutLabel } from '../../ui/shortcut.ts';
import { attempt, complain } from '../../ui/toasts.tsx';

const { deny: DENY, sendNow: SEND_NOW } = LOCAL_KEYS;
/** From here on the agent will soon compact by itself. */
const NEARLY_FULL = 80;

function ContextMeter({ run: { context, provider } }: { run: RunSummary }): ReactNode {
  if (!context) {
    const reason = inability(provider, 'context');
    return (
      reason && (
        <span title={reason} className="px-1 text-muted @max-[26rem]:hidden">
          Context unknown
        </span>
      )
    );
  }
  const { usedTokens, maxTokens } = context;
  if (!maxTokens) return <span className="px-1 text-muted">{formatCount(usedTokens)} in context</span>;
  const percent = Math.min(100, Math.round((100 * usedTokens) / maxTokens));
  const detail = `${formatCount(usedTokens)} of ${formatCount(maxTokens)} tokens`;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a `meter` element cannot hold the number or follow the theme
    <span
      role="meter"
      aria-label="Context"
      aria-valuenow={percent}
      aria-valuetext={detail}
      title={`Context: ${detail}. /compact frees some.`}
      className={`flex items-center gap-1 px-1 tabular-nums ${percent >= NEARLY_FULL ? 'text-ask' : 'text-muted'}`}
    >
      <span
        className="size-3 rounded-full"
        style={{ background: `conic-gradient(currentColor ${percent}%, var(--color-edge) 0)` }}
      />
      {percent}%
    </span>
  );
}

/** What sending into a running turn is called, since some providers can only interrupt it. */
export function useSteering(provider: string): { label: string; note: string } {
  const steer = useProviders(({ list }) => list.find(({ id }) => id === provider)?.abilities.steer);
  if (steer?.how === 'native') return { label: 'Steer now', note: 'The agent reads it during this turn.' };
  return { label: 'Interrupt and send', note: steer?.note ?? '' };
}

/** Escape anywhere in a run's pane, except where it belongs to a field, a terminal or an open menu. */
function useEscapeInPane(id: number, act: () => void): void {
  const onKeyDown = useEffectEvent(({ key, repeat, target }: globalThis.KeyboardEvent) => {
    const isTaken = target instanceof Element && target.matches(':read-write, [aria-haspopup][aria-expanded="true"]');
    if (key === 'Escape' && !repeat && !isTaken) act();
  });
  useEffect(() => {
    const pane = document.getElementById(messageBoxId(id))?.closest('section');
    pane?.addEventListener('keydown', onKeyDown);
    return () => pane?.removeEventListener('keydown', onKeyDown);
  }, [id]);
}

export function RunBox({ run, approval }: { run: RunSummary; approval: Approval | undefined }): ReactNode {
  const { id } = run;
  const provider = useProviderLabel(run.provider);
  const steering = useSteering(run.provider);
  const tuning = tuningOf(run);
  const commands = [...tuningCommands(tuning), ...runCommands(run.provider, id)];
  const composer = useComposer(draftKey('run', id), tuning.to, commands);
  const { key, text, isEmpty } = composer;
  const working = isWorking(run);
  const canDeny = approval !== undefined && text.trim() !== '';

  /** Each button here goes once it is pressed. */
  function keepTyping(): void {
    document.getElementById(messageBoxId(id))?.focus();
  }

  function send(when: 'next' | 'now'): void {
    keepTyping();
    composer.submit(async ({ prompt, ...rest }) => {
      await call('runs.send', { id, prompt: prompt.trim() === '' ? undefined : prompt, when, ...rest });
      return undefined;
    });
  }

  function interrupt(): void {
    keepTyping();
    attempt(call('runs.interrupt', { id }));
  }

  function deny(): void {
    keepTyping();
    if (!canDeny) return;
    if (Date.now() - approval.createdAt < SETTLE_MS) complain('Not denied: that request had only just appeared.');
    else attempt(decide(approval.id, { verdict: 'deny', message: text.trim() }).then(() => markSent(key, text)));
  }

  useEscapeInPane(id, () => working && interrupt());

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape' && working && !event.repeat) interrupt();
    else if (isShortcut(event, DENY)) deny();
    else sendOnEnter(event, () => send(working && isShortcut(event, SEND_NOW) ? 'now' : 'next'));
  }

  const hint = working
    ? ', or Esc to interrupt'
    : hasEnded(run.status)
      ? ' to resume'
      : ', @ for files, / for commands';
  return (
    <div className="shrink-0 space-y-1.5 px-2 pb-2">
      <BoxProblem composer={composer} onSend={() => send('next')} />
      <MessageBox
        id={messageBoxId(id)}
        composer={composer}
        recall={() => messagesOfRun(id)}
        aria-label={`Message ${provider}`}
        placeholder={`Message ${provider}${hint}…`}
        className="max-h-[min(30vh,12rem)]"
        onKeyDown={onKeyDown}
      >
        <TurnControls tuning={tuning} />
        <ContextMeter run={run} />
        <div className="ml-auto flex flex-wrap items-center justify-end gap-0.5">
          {canDeny && (
            <Button look="quiet" keys={shortcutLabel(DENY)} onClick={deny}>
              Deny with a reason
            </Button>
          )}
          {working && !isEmpty && (
            <>
              <Button look="quiet" keys={shortcutLabel(SEND_NOW)} title={steering.note} onClick={() => send('now')}>
                {steering.label}
              </Button>
              <Button look="quiet" keys="Enter" title="It waits for the next turn." onClick={() => send('next')}>
                Queue <CornerDownLeft size={12} />
              </Button>
            </>
          )}
          {working && isEmpty && (
            <IconButton
              icon={CircleStop}
              label="Interrupt"
              keys="Esc"
              title="Interrupt this turn"
              onClick={interrupt}
            />
          )}
          {!working && !isEmpty && (
            <IconButton icon={CornerDownLeft} label="Send" keys="Enter" onClick={() => send('next')} />
          )}
        </div>
      </MessageBox>
    </div>
  );
}
