import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import { FailureError, messageOf } from '../../shared/failure.ts';
import { type Files, readText } from '../machines/machine.ts';

/** JSON as people save it: with comments, trailing commas, or nothing at all. Throws on anything else. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value ?? {};
  throw new Error(`${printParseErrorCode(first.error)} in line ${text.slice(0, first.offset).split('\n').length}`);
}

/**
 * Reads a file that may forbid something. One that is absent reads as `{}`. One that cannot be understood fails the
 * run, since going on would allow whatever it forbids.
 */
export async function readRestrictions<T>(
  files: Files,
  path: string,
  shape: z.ZodType<T>,
  parseText: (text: string) => unknown = parseJsonc,
): Promise<T> {
  const text = await readText(files, path);
  try {
    if (text === undefined) throw new Error('it is no readable file');
    return shape.parse(text === null ? {} : parseText(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? `"${error.issues[0]?.path.join('.')}" is invalid` : messageOf(error);
    const message = `Belay cannot tell what ${path} forbids: ${cause.split('\n')[0]}. Mend or remove the file.`;
    throw new FailureError('unsupported', message);
  }
}
