import { z } from 'zod';
import { TerminalColors, type TerminalInfo, type TerminalOutput, TerminalRequest, TerminalSize } from '../terminal.ts';
import { returns } from './method.ts';

const id = z.number().int().positive();
const Position = z.number().int().positive().optional();
/** Any name that no other reader of the terminal uses. */
const viewer = z.string().min(1).max(100);

/** The window's alone: a terminal runs whatever is typed into it. */
export const terminalsApi = {
  /** Opens a file or folder of this computer in the user's editor. */
  'editor.open': returns<void>()(z.strictObject({ path: z.string(), line: Position, column: Position })),
  'terminals.list': returns<TerminalInfo[]>()(z.void()),
  /** Returns the terminal that is there already if the conversation, sign-in or sign-out is open in one. */
  'terminals.open': returns<TerminalInfo>()(
    z.strictObject({ request: TerminalRequest, colors: TerminalColors.optional() }),
  ),
  /** A viewer's first read is a replay. Later ones wait up to 30 s for output; a viewer that lags slows the program. */
  'terminals.read': returns<TerminalOutput>()(z.strictObject({ id, viewer })),
  /** Ends a viewer, as the end of its connection does. */
  'terminals.detach': returns<void>()(z.strictObject({ id, viewer })),
  /** With `binary` each character is one byte, as in the oldest mouse reports. */
  'terminals.write': returns<void>()(z.strictObject({ id, text: z.string(), binary: z.boolean().default(false) })),
  'terminals.resize': returns<void>()(z.strictObject({ id, size: TerminalSize, colors: TerminalColors.optional() })),
  /** Ends its processes and forgets its output. */
  'terminals.close': returns<void>()(z.strictObject({ id })),
};
