import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import type { Boundary } from '../../approvals/confinement/boundary.ts';
import { noSandbox } from '../../approvals/confinement/sandbox.ts';
import type { Machine } from '../../machines/machine.ts';
import { proveUnlessKnown } from '../known-proofs.ts';
import type { ProofContext, SessionContext } from '../provider.ts';
import type { Config } from './config.ts';
import { Connection } from './connection.ts';

const STOPPED = 'stopped';

const Ran = z.object({ stdout: z.string(), stderr: z.string() });
const Features = z.object({ data: z.array(z.object({ name: z.string(), stage: z.string() })) });
const Requirements = z.object({
  requirements: z
    .object({
      allowedSandboxModes: z.array(z.string()).nullish(),
      allowedPermissionProfiles: z.record(z.string(), z.boolean()).nullish(),
      featureRequirements: z.record(z.string(), z.boolean()).nullish(),
    })
    .nullish(),
});

export async function whyNoWindowsSandbox(connection: Connection): Promise<string | undefined> {
  const { status } = await connection.read('windowsSandbox/readiness', undefined, z.object({ status: z.string() }));
  const remedy = 'Start `codex` in a terminal once and set the sandbox up, or use approvals "ask".';
  return status === 'ready' ? undefined : `This access level needs Codex's Windows sandbox. ${remedy}`;
}

/** Throws unless Codex's sandbox starts on this machine and stops a write. */
async function proveSandbox(connection: Connection, boundary: Boundary, { platform, target }: Machine): Promise<void> {
  if (platform === 'win32') {
    const problem = await whyNoWindowsSandbox(connection);
    if (problem) throw new FailureError('unsupported', problem);
    return;
  }
  // A thread's profile is known to that thread alone, so this proves the sandbox, and the thread's reply its profile.
  const script = `(: >>"$0") 2>/dev/null || echo ${STOPPED}`;
  const params = { command: ['/bin/sh', '-c', script, boundary.canary], sandboxPolicy: { type: 'readOnly' } };
  const { stdout, stderr } = await connection.read('command/exec', params, Ran).catch((error) => {
    if (error instanceof FailureError && error.kind === 'other') return { stdout: '', stderr: error.message };
    throw error;
  });
  if (stdout.trim() === STOPPED) return;
  throw noSandbox(stderr.trim() || "Codex's sandbox did not stop a write", platform, target);
}

/** No file shows whether the sandbox of Windows is still set up, so there it is always asked. */
export function proveForRun(
  connection: Connection,
  context: SessionContext,
  boundary: Boundary,
  loaded: Config,
): Promise<void> {
  const { machine } = context.cli;
  const prove = (): Promise<void> => proveSandbox(connection, boundary, machine);
  return machine.platform === 'win32' ? prove() : proveUnlessKnown(context, boundary, loaded, prove);
}

/** `proveSandbox` ahead of any run, in a process that begins no thread. */
export async function proveAlone({ cli, boundary }: ProofContext): Promise<void> {
  const connection = new Connection(cli);
  try {
    await connection.initialize();
    await proveSandbox(connection, boundary, cli.machine);
  } finally {
    connection.end();
  }
}

/** What this Codex, and its administrator, leave to Belay. */
export async function readLeeway(connection: Connection): Promise<{ filtersHosts: boolean; mayLiftSandbox: boolean }> {
  const [{ data }, { requirements }] = await Promise.all([
    connection.read('experimentalFeature/list', { limit: 1000 }, Features),
    connection.read('configRequirements/read', undefined, Requirements),
  ]);
  const { allowedSandboxModes: modes, allowedPermissionProfiles: profiles, featureRequirements } = requirements ?? {};
  return {
    filtersHosts:
      featureRequirements?.network_proxy !== false &&
      data.some(({ name, stage }) => name === 'network_proxy' && stage !== 'removed'),
    mayLiftSandbox: profiles
      ? profiles[':danger-full-access'] === true
      : (modes?.includes('danger-full-access') ?? true),
  };
}
