import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { Failure } from '../../../shared/failure.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { lenient } from '../acp/protocol.ts';
import { failureOf } from './failures.ts';
import { NO_UPDATE } from './version.ts';

const Envelope = z.object({ error: lenient(z.string()), command: lenient(z.object({ data: z.unknown() })) });

export type Answer<T> = { ok: true; data: T } | { ok: false; failure: Failure };

/**
 * Runs a subcommand, or a slash command that the CLI answers itself. Ask a slash command only once there is known to
 * be a credential and if the settings allow them: otherwise it opens a browser, or goes to the model as a prompt.
 */
export async function query<T>(cli: Cli, args: string[], shape: z.ZodType<T>): Promise<Answer<T>> {
  const { stdout, stderr } = await cli.exec(['--output-format=json', ...args], { env: NO_UPDATE });
  const envelope = Envelope.safeParse(parse(stdout.slice(stdout.search(/^\{/m)))).data;
  const parsed = shape.safeParse(envelope?.command?.data);
  if (envelope?.command && parsed.success) return { ok: true, data: parsed.data };
  return { ok: false, failure: failureOf(envelope?.error || stderr || `no usable answer to "${args.at(-1)}"`) };
}
