import { z } from 'zod';
import { RunRef } from '../../shared/run.ts';
import { defineTool, READS, type Tool, takeFitting } from './tool.ts';

const WARNINGS_BUDGET = 1200;
/** A line, or as much of a longer one as always fits in a reply. */
const PIECE = /[^\n]{0,2000}\n|[^\n]{1,2000}/gu;

export const CHANGE_TOOLS: Tool[] = [
  defineTool({
    name: 'read_changes',
    description: "Read a run's file changes as a unified diff, in pages. Pass nextOffset as offset until it is null.",
    annotations: { title: "Read a run's changes", ...READS },
    heavy: true,
    input: z.strictObject({
      ...RunRef.shape,
      turn: z.number().int().positive().optional().describe('Only this turn, counted from 1.'),
      path: z.string().optional().describe('Only this file or folder, from the top of the repository.'),
      offset: z.number().int().min(0).default(0).describe('The first line to give, counted from 0.'),
    }),
    async run({ turn, path, offset, ...ref }, { call }) {
      const { id, status } = await call('runs.get', ref);
      const { text, warnings } = await call('diffs.text', { id, turn, path });
      const lines = text.match(PIECE) ?? [];
      const page = takeFitting(lines.slice(offset));
      const nextOffset = offset + page.length < lines.length ? offset + page.length : null;
      const told = warnings.length > 0 ? takeFitting(warnings, WARNINGS_BUDGET) : undefined;
      return {
        data: { id, status, offset, nextOffset, totalLines: lines.length, warnings: told, diff: page.join('') },
      };
    },
  }),
];
