import { hash } from 'node:crypto';
import type { Boundary } from '../approvals/confinement/boundary.ts';
import { pathStyle } from '../machines/paths/folders.ts';
import type { SessionContext } from './provider.ts';

/** A process that has proven its own sandbox goes on relying on that for longer. */
const LIFETIME_MS = 60 * 60_000;
const SANDBOX_PROGRAMS = ['bwrap', 'socat', 'sandbox-exec'];

/** When each proof expires, by a digest of all that it rests on. */
const known = new Map<string, number>();

/**
 * Calls `prove`, unless it has lately passed with the same programs, variables, boundary and `settings`. Only a spare
 * relies on that, since it is on this computer and behind no wrapper, so that its executable tells which program runs.
 */
export async function proveUnlessKnown(
  { cli, cwd, isSpare }: Pick<SessionContext, 'cli' | 'cwd' | 'isSpare'>,
  boundary: Boundary,
  settings: unknown,
  prove: () => Promise<void>,
): Promise<void> {
  const { machine, env, version } = cli;
  if (machine.target) return prove();
  const found = await Promise.all(SANDBOX_PROGRAMS.map((name) => machine.findExecutable(name, env).catch(() => null)));
  const programs = [cli.path, ...found.flatMap((program) => program?.path ?? [])];
  const stamps = await Promise.all(programs.map((path) => machine.files.stampOf(path)));
  // Each process has a scratch folder of its own, laid out alike.
  const scratch = pathStyle(cwd).dirname(boundary.temporary);
  const basis = JSON.stringify({ programs, stamps, version, env, cwd, boundary, settings }, (_key, value: unknown) =>
    typeof value === 'string' ? value.replaceAll(scratch, '\0') : value,
  );
  const digest = hash('sha256', basis);
  for (const [each, expires] of known) if (expires <= Date.now()) known.delete(each);
  if (isSpare && known.has(digest)) return;
  // A proof that now fails must not stand for the next run.
  known.delete(digest);
  await prove();
  known.set(digest, Date.now() + LIFETIME_MS);
}
