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

/** An event of a CLI's record, fit to be stored. The common kinds are spared a walk through all their fields. */
export function masked(event: RunEvent, redactor: Redactor): RunEvent {
  switch (event.type) {
    case 'usage':
      return event;
    case 'tool-call':
      return withField(event, 'title', redactor.text(event.title));
    case 'tool-result':
      return withField(event, 'output', elideMiddle(redactor.text(event.output)));
    case 'turn-end':
      return event.error ? redactor.value(event) : event;
    default:
      return 'text' in event ? withField(event, 'text', redactor.text(event.text)) : redactor.value(event);
  }
}

function withField<Event, Field extends keyof Event>(event: Event, field: Field, value: Event[Field]): Event {
  return event[field] === value ? event : { ...event, [field]: value };
}
