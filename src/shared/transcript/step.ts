import type { ToolKind } from '../event.ts';
import { clip, oneLine } from '../text.ts';
import { formatDuration } from './format.ts';
import { type Line, paragraph, type Span, span, splitText, type Tone } from './line.ts';

export type StepState = 'running' | 'asking' | 'ok' | 'failed' | 'denied' | 'stopped';

/** A tool call, a sub-agent or a request: a line whose mark changes as it goes on. */
export interface Step {
  kind: ToolKind | 'ask';
  title: string;
  state: StepState;
  /** Set when the step is a sub-agent, which may outlast the call that started it. */
  isAgent?: boolean;
  startedAt: number;
  endedAt?: number;
  output: string;
  /** Whether the start of the output was dropped. */
  cut?: boolean;
  /** How many characters of output came while it ran. */
  streamed?: number;
  exitCode?: number;
  changes?: { added: number; removed: number; diff: string };
  /** Who decided, and what they said. */
  verdict?: string;
  /** Set when the verdict is only the person's own consent, which a pane leaves out. */
  ownConsent?: boolean;
}

const MARKS: Record<StepState, Span> = {
  running: span('busy', '● '),
  asking: span('ask', '◆ '),
  ok: span('good', '✓ '),
  failed: span('bad', '✕ '),
  denied: span('bad', '✕ '),
  stopped: span('muted', '○ '),
};
const DIFF_TONES: Record<string, Tone> = { '+': 'good', '-': 'bad' };
const PREVIEW_LINES = 3;
const INDENT = span('plain', '  ');

function outcome(step: Step): Span[] {
  const { state, exitCode, kind, startedAt, endedAt } = step;
  const verdict = step.ownConsent ? undefined : step.verdict;
  if (state === 'denied') return [span('bad', ` ${verdict ?? 'denied'}`)];
  if (state === 'stopped') return [span('muted', ` ${verdict ?? 'not finished'}`)];
  const spans: Span[] = [];
  if (state === 'failed') spans.push(span('bad', exitCode ? ` exit ${exitCode}` : ' failed'));
  if (endedAt !== undefined && (kind === 'run' || kind === 'agent')) {
    spans.push(span('muted', ` ${formatDuration(endedAt - startedAt)}`));
  }
  if (verdict) spans.push(span('muted', ` ${verdict}`));
  return spans;
}

function outputLines({ output, cut, kind, state, verdict, ownConsent }: Step, detailed: boolean): string[] {
  const telling = kind === 'run' || kind === 'tool' || state === 'failed' || state === 'denied';
  if (output.trim() === '' || !(detailed || (telling && !(state === 'denied' && verdict && !ownConsent)))) return [];
  const lines = splitText(output.trimEnd());
  if (detailed) return cut ? ['… (start of output left out)', ...lines] : lines;
  const tail = lines.slice(-PREVIEW_LINES).map((line) => clip(line, 200));
  const hidden = lines.length - tail.length;
  return hidden > 0 ? [`… ${hidden}${cut ? '+' : ''} more ${hidden === 1 ? 'line' : 'lines'}`, ...tail] : tail;
}

export function stepLines(step: Step, actor: Span[], detailed: boolean): Line[] {
  const lead = [...actor, MARKS[step.state], span('muted', `${step.kind.padEnd(4)} `)];
  const lines = paragraph(lead, 'plain', detailed ? step.title : oneLine(step.title, 400));
  const { added = 0, removed = 0, diff = '' } = step.changes ?? {};
  lines
    .at(-1)
    ?.push(
      ...(added > 0 ? [span('good', ` +${added}`)] : []),
      ...(removed > 0 ? [span('bad', ` -${removed}`)] : []),
      ...outcome(step),
    );
  const changed = detailed && diff !== '' ? splitText(diff) : [];
  return [
    ...lines,
    ...changed.map((line) => [INDENT, span(DIFF_TONES[line.charAt(0)] ?? 'muted', line)]),
    ...outputLines(step, detailed).map((line) => [INDENT, { ...span('muted', line), preview: !detailed }]),
  ];
}
