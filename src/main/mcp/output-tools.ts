import { z } from 'zod';
import { RunRef } from '../../shared/run.ts';
import { clip } from '../../shared/text.ts';
import { joinLines, type OutputLine, readOutput } from '../../shared/transcript/output.ts';
import { defineTool, READS, type Tool, takeFitting } from './tool.ts';

const MAX_HITS = 200;
const HIT_CONTEXT_CHARS = 150;

function levelOf(line: string): 'error' | 'warning' | 'info' {
  if (/(?<!\b(?:0|no) )(?:errors?|exception|fail(?:ed|ures?)?|fatal|panic|traceback|denied)\b/i.test(line))
    return 'error';
  return /(?<!\b(?:0|no) )\b(?:warn(?:ings?)?|deprecated|retry)\b/i.test(line) ? 'warning' : 'info';
}

export function takeFittingLines(lines: OutputLine[], budget?: number): OutputLine[] {
  return lines.slice(
    0,
    takeFitting(
      lines.map(({ text }) => text),
      budget,
    ).length,
  );
}

/** `continues` tells the caller to put no line feed between this text and the next page's. */
export function pageText(lines: OutputLine[]): { text: string; continues?: true } {
  return { text: joinLines(lines), ...(lines.at(-1)?.continues && { continues: true }) };
}

export const OUTPUT_TOOLS: Tool[] = [
  defineTool({
    name: 'read_output',
    description:
      "Read a run's transcript as plain text: prompts, messages, commands and their output. Gives the last lines unless offset is set. A very long line counts as several; if a reply has continues, the next page goes on in the same line. The final answer is already in wait_for_completion.",
    annotations: { title: "Read a run's output", ...READS },
    heavy: true,
    input: z.strictObject({
      ...RunRef.shape,
      lines: z.number().int().min(1).max(5000).default(100).describe('How many lines.'),
      offset: z.number().int().min(0).optional().describe('The first line to give, counted from 0.'),
    }),
    async run({ lines: count, offset, ...ref }, { call }) {
      const { id, status } = await call('runs.get', ref);
      let kept: OutputLine[] = [];
      let totalLines = 0;
      for await (const page of readOutput(call, id)) {
        kept =
          offset === undefined
            ? kept.concat(page).slice(-count)
            : kept.concat(page.slice(Math.max(0, offset - totalLines))).slice(0, count);
        totalLines += page.length;
      }
      const lines = offset === undefined ? takeFittingLines(kept.reverse()).reverse() : takeFittingLines(kept);
      const first = offset ?? totalLines - lines.length;
      const nextOffset = first + lines.length < totalLines ? first + lines.length : null;
      return { data: { id, status, offset: first, nextOffset, totalLines, ...pageText(lines) } };
    },
  }),
  defineTool({
    name: 'search_output',
    description:
      "Find lines in a run's transcript. Each hit has its offset for read_output, and a level: error, warning or info.",
    annotations: { title: "Search a run's output", ...READS },
    heavy: true,
    input: z.strictObject({
      ...RunRef.shape,
      pattern: z.string().min(1).max(1000).describe('Plain text, not a regular expression. Case is ignored.'),
    }),
    async run({ pattern, ...ref }, { call }) {
      const { id, status } = await call('runs.get', ref);
      const wanted = pattern.toLowerCase();
      const hits: { offset: number; level: string; text: string }[] = [];
      let [offset, totalHits] = [0, 0];
      // The end of a long line's previous part, where a match may begin.
      let carried = '';
      for await (const page of readOutput(call, id)) {
        for (const part of page) {
          const line = carried + part.text;
          const at = line.toLowerCase().indexOf(wanted);
          if (at !== -1 && ++totalHits <= MAX_HITS) {
            const text = clip(line.slice(Math.max(0, at - HIT_CONTEXT_CHARS)), wanted.length + 2 * HIT_CONTEXT_CHARS);
            hits.push({
              offset: at < carried.length ? offset - 1 : offset,
              level: levelOf(line),
              text: text.toWellFormed(),
            });
          }
          carried = part.continues ? part.text.slice(part.text.length - wanted.length + 1) : '';
          offset++;
        }
      }
      return { data: { id, status, totalHits, hits: takeFitting(hits) } };
    },
  }),
];
