import { stripControls } from '../text.ts';

type MarkdownTone = 'strong' | 'emphasis' | 'struck' | 'code' | 'link';
export type Tone = 'plain' | 'muted' | 'thought' | 'busy' | 'good' | 'bad' | 'ask' | MarkdownTone;

export interface Span {
  text: string;
  tone: Tone;
  /** Set on a preview: its line is cut at the edge instead of wrapped. */
  preview?: boolean;
}

/** One line before wrapping. Its text holds no control character. */
export type Line = Span[];

export function span(tone: Tone, text: string): Span {
  return { tone, text };
}

/** The only way in for text of an agent or a user. */
export function splitText(text: string): string[] {
  return stripControls(text).replaceAll('\t', '    ').split('\n');
}

/** `lead` starts the first line. */
export function paragraph(lead: Span[], tone: Tone, text: string): Line[] {
  return splitText(text).map((line, index) => [...(index === 0 ? lead : []), span(tone, line)]);
}

export function plainText(line: Line): string {
  return line.map(({ text }) => text).join('');
}
