import { deciderWords, describeDecider } from '../caller.ts';
import type { StoredEvent } from '../event.ts';
import { clip, oneLine } from '../text.ts';
import { countChanges, diffLines, relativePath } from './format.ts';
import type { Step } from './step.ts';

/** Characters kept of each title, diff and output. */
const KEPT = 20_000;
const AGENT_STATES = { running: 'running', succeeded: 'ok', failed: 'failed', cancelled: 'stopped' } as const;

export function isOpen({ state }: Step): boolean {
  return state === 'running' || state === 'asking';
}

function tailOf(output: string): Pick<Step, 'output' | 'cut'> {
  // A slice alone would keep the whole of a huge string alive.
  return output.length > KEPT ? { output: structuredClone(output.slice(-KEPT)), cut: true } : { output };
}

/** What an event changes in the step that it is about. */
export function stepChange(step: Step, { event, at }: StoredEvent, cwd: string): Partial<Step> {
  switch (event.type) {
    case 'tool-call': {
      const title = event.kind === 'run' ? event.title : relativePath(event.title, cwd);
      return step.isAgent ? {} : { kind: event.kind, title: clip(title, KEPT) };
    }
    case 'tool-output':
      return { ...tailOf(step.output + event.text), streamed: (step.streamed ?? 0) + event.text.length };
    case 'tool-result': {
      const result = { cut: false, ...tailOf(event.output), exitCode: event.exitCode };
      if (step.state === 'denied' || (step.isAgent && event.status === 'ok')) return result;
      return { ...result, state: event.status, endedAt: at };
    }
    case 'diff': {
      const diff = clip(event.changes.flatMap(diffLines).join('\n'), KEPT);
      const paths = event.changes.map(({ path }) => relativePath(path, cwd)).join(', ');
      return {
        changes: { ...countChanges(event.changes), diff },
        ...(step.title ? {} : { kind: 'edit', title: paths }),
      };
    }
    case 'sub-agent':
      return {
        kind: 'agent',
        isAgent: true,
        title: event.name ?? (step.title || 'Sub-agent'),
        state: AGENT_STATES[event.state],
        endedAt: event.state === 'running' ? undefined : at,
      };
    case 'approval':
      return {
        state: 'asking',
        verdict: undefined,
        ownConsent: false,
        ...(step.title ? {} : { kind: 'ask', title: clip(event.summary, KEPT) }),
      };
    case 'decision': {
      const by = describeDecider(event);
      if (event.outcome === 'withdrawn') return { state: 'stopped', verdict: oneLine(`withdrawn: ${by}`, 300) };
      const words = deciderWords(event);
      const verdict = oneLine(`${event.outcome} by ${by}${words ? `: ${words}` : ''}`, 300);
      if (event.outcome === 'denied') return { state: 'denied', verdict };
      if (step.kind === 'ask') return { state: 'ok', verdict };
      // The clock restarts, so that a command's time leaves out the wait for a person.
      return {
        state: 'running',
        verdict,
        ownConsent: event.decider?.kind === 'window' && !event.message,
        startedAt: at,
      };
    }
    default:
      return {};
  }
}
