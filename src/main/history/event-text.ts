import type { RunEvent } from '../../shared/event.ts';
import { stripControls } from '../../shared/text.ts';
import { elideMiddle } from '../runs/recorder.ts';
import type { Redactor } from '../storage/masking/redact.ts';

/** What a search can find an event by. */
export function searchableText(event: RunEvent): string {
  const text = textOf(event);
  // A colour code would join the word after it.
  return text.includes('\x1b') ? stripControls(text) : text;
}

function textOf(event: RunEvent): string {
  switch (event.type) {
    case 'tool-call':
      return event.title;
    case 'tool-result':
      return event.output;
    case 'diff':
      return event.changes.map(({ path, movedTo = '', diff }) => `${path} ${movedTo}\n${diff}`).join('\n');
    case 'approval':
      return event.summary;
    case 'decision':
      return event.message ?? '';
    case 'turn-end':
      return event.error?.message ?? '';
    default:
      return 'text' in event ? event.text : '';
  }
}

/** An event of a CLI's record, fit to be stored. */
export function masked(event: RunEvent, redactor: Redactor): RunEvent {
  const safe = redactor.event(event);
  return safe.type === 'tool-result' ? { ...safe, output: elideMiddle(safe.output) } : safe;
}
