import { z } from 'zod';
import { readOutput } from '../../shared/output.ts';
import { RunRef } from '../../shared/run.ts';
import { clip } from '../../shared/text.ts';
import { defineTool, READS, type Tool, takeFitting } from './tool.ts';

const MAX_HITS = 200;
const HIT_CONTEXT_CHARS = 150;

function levelOf(line: string): 'error' | 'warning' | 'info' {
  if (/(?<!\b(?:0|no) )(?:errors?|exception|fail(?:ed|ures?)?|fatal|panic|traceback|denied)\b/i.test(line))
    return 'error';
  return /(?<!\b(?:0|no) )\b(?:warn(?:ings?)?|deprecated|retry)\b/i.test(line) ? 'warning' : 'info';
}

export const OUTPUT_TOOLS: Tool[] = [
  defineTool({
    name: 'read_output',
    description:
      "Read a run's transcript as plain text: prompts, messages, commands and their output. Gives the last lines unless offset is set. The final answer is already in wait_for_completion.",
    annotations: { title: "Read a run's output", ...READS },
    heavy: true,
    input: z.strictObject({
      ...RunRef.shape,
      lines: z.number().int().min(1).max(5000).default(100).describe('How many lines.'),
      offset: z.number().int().min(0).optional().describe('The first line to give, counted from 0.'),
    }),
    async run({ lines: count, offset, ...ref }, { call }) {
      const { id, status } = await call('runs.get', ref);
      let kept: string[] = [];
      let totalLines = 0;
      for await (const page of readOutput(call, id)) {
        kept =
          offset === undefined
            ? kept.concat(page).slice(-count)
            : kept.concat(page.slice(Math.max(0, offset - totalLines))).slice(0, count);
        totalLines += page.length;
      }
      const lines = offset === undefined ? takeFitting(kept.reverse()).reverse() : takeFitting(kept);
      const first = offset ?? totalLines - lines.length;
      const nextOffset = first + lines.length < totalLines ? first + lines.length : null;
      return { data: { id, status, offset: first, nextOffset, totalLines, text: lines.join('\n') } };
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
      for await (const page of readOutput(call, id)) {
        for (const line of page) {
          const at = line.toLowerCase().indexOf(wanted);
          if (at !== -1 && ++totalHits <= MAX_HITS) {
            const text = clip(line.slice(Math.max(0, at - HIT_CONTEXT_CHARS)), wanted.length + 2 * HIT_CONTEXT_CHARS);
            hits.push({ offset, level: levelOf(line), text: text.toWellFormed() });
          }
          offset++;
        }
      }
      return { data: { id, status, totalHits, hits: takeFitting(hits) } };
    },
  }),
];
