// The sandbox runtime keeps one proxy and one set of hosts for a process, so each run gets a process of its own.
// It starts in an empty folder, because the runtime puts placeholder files into its working folder.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { createInterface } from 'node:readline';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { createBirpc } from 'birpc';
import writeFileAtomic from 'write-file-atomic';
import { messageOf } from '../../../shared/failure.ts';
import { unpackedPath } from '../../installation.ts';
import { mayLeadInto } from '../../machines/paths/real-paths.ts';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import type { Boundary } from './boundary.ts';
import type { BrokerCalls, BrokerQuestions, LauncherOrder } from './broker-api.ts';

/** The runtime opens these to every command unless told otherwise. */
const OPEN_BY_DEFAULT = ['/tmp/claude', join(homedir(), '.npm', '_logs'), join(homedir(), '.claude', 'debug')];
const RUN_CONFINED = 'set -- "$BELAY_CONFINED"; PATH=$BELAY_PATH; unset BELAY_CONFINED BELAY_PATH; eval "shift; $1"';

function fileRules({ writable, closed, hidden, visible }: Boundary): SandboxRuntimeConfig['filesystem'] {
  // Marked as literal, or a folder named `[id]` would be read as a pattern.
  const present = (paths: string[]): { path: string; literal: true }[] =>
    paths.filter((path) => existsSync(path)).map((path) => ({ path, literal: true }));
  return {
    allowWrite: present(writable),
    denyWrite: present([...closed, ...OPEN_BY_DEFAULT]),
    denyRead: present(hidden),
    allowRead: present(visible),
  };
}

let started: Promise<void> | undefined;

function start(boundary: Boundary): Promise<void> {
  // The sandbox's own programs start outside it, so none may come from a folder such as the project's `.venv/bin`.
  const isSafe = (folder: string): boolean =>
    isAbsolute(folder) && !boundary.project.some((root) => mayLeadInto(root, folder));
  process.env.PATH = (process.env.PATH ?? '').split(':').filter(isSafe).join(':') || '/usr/bin:/bin';
  process.env.CLAUDE_CODE_TMPDIR = boundary.temporary;
  const config: SandboxRuntimeConfig = {
    // With no list of hosts at all, the runtime leaves the network as it is.
    network: {
      ...(!boundary.isNetworkOpen && { allowedDomains: [] }),
      deniedDomains: [],
      allowLocalBinding: true,
    } as SandboxRuntimeConfig['network'],
    filesystem: fileRules(boundary),
    allowPty: true,
    // The runtime wants ripgrep to search its working folder, which here is empty, so `true` stands in.
    ripgrep: { command: 'true' },
    seccomp: { applyPath: unpackedPath('out', 'main', 'sandbox', process.arch, 'apply-seccomp') },
    javaAgentJarPath: unpackedPath('out', 'main', 'sandbox', 'proxy-agent.jar'),
  };
  return SandboxManager.initialize(config, ({ host: name }) => host.mayReach(name));
}

async function writeLauncher({ path, shell, boundary }: LauncherOrder): Promise<string | null> {
  try {
    started ??= start(boundary);
    await started;
    const line = await SandboxManager.wrapWithSandbox(RUN_CONFINED, shell, { filesystem: fileRules(boundary) });
    const variables = Object.entries({ ...boundary.env, PATH: process.env.PATH ?? '' }).map(
      ([name, value]) => `${name}=${shellQuote(value)}`,
    );
    const script = `#!/bin/sh\nexport BELAY_CONFINED="$1" BELAY_PATH="$PATH"\nexport ${variables.join(' ')}\nexec /bin/sh -c ${shellQuote(`exec ${line}`)}\n`;
    await writeFileAtomic(path, script, { mode: 0o700, fsync: false });
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

const lines = createInterface({ input: process.stdin });
const host = createBirpc<BrokerQuestions, BrokerCalls>(
  { writeLauncher },
  {
    post: (message) => process.stdout.write(`${JSON.stringify(message)}\n`),
    on: (receive) => lines.on('line', (line) => receive(JSON.parse(line))),
    timeout: -1,
  },
);
lines.on('close', () => void SandboxManager.reset().finally(() => process.exit()));
// The runtime handles this signal without exiting, which would leave each check and set-up waiting for SIGKILL.
process.once('SIGTERM', () => lines.close());
