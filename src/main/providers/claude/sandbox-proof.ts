import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import {
  type Boundary,
  proofCommand,
  provesConfinement,
  READABLE_SCRATCH,
} from '../../approvals/confinement/boundary.ts';
import { noSandbox } from '../../approvals/confinement/sandbox.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import type { ProofContext } from '../provider.ts';
import { readRestrictions } from '../settings-text.ts';
import { parseAs } from './conversation.ts';
import { configFolder } from './files.ts';
import { type SandboxSettings, SettingsReport, translateBoundary } from './sandbox-settings.ts';

/** The CLI runs a command's inline shell text before it calls the model, and calls none if that fails. */
const COMMAND = '---\nallowed-tools: Bash\n---\n!`sh "$BELAY_PROOF"`\n';

const Nesting = z.object({ sandbox: z.object({ enableWeakerNestedSandbox: z.boolean().optional() }).optional() });

const ALONE = ['--setting-sources', '', '--strict-mcp-config', '--no-session-persistence', '--max-turns', '1'];

/** As text, older releases print nothing of a command that failed. */
const AS_JSON = ['--output-format', 'stream-json', '--verbose'];
const Said = z.union([
  z.object({ message: z.object({ content: z.string() }) }).transform(({ message }) => message.content),
  z.object({ errors: z.array(z.string()).min(1) }).transform(({ errors }) => errors.join('\n')),
  z.object({ result: z.string() }).transform(({ result }) => result),
]);

/** From a user namespace of its own, a command can undo the mounts that keep paths closed. */
const NESTS = 'it lets a command make a user namespace';
const NESTING_CHECK = `! unshare --user true 2>/dev/null || { echo ${NESTS}; exit 1; }`;

/** Throws unless the CLI's sandbox, with these settings, stops the writes that it must. A second process tries them. */
export async function proveSandbox(
  { cli, cwd, writeScratchFile }: Pick<ProofContext, 'cli' | 'cwd' | 'writeScratchFile'>,
  boundary: Boundary,
  sandbox: SandboxSettings,
): Promise<void> {
  const checks = sandbox.filesystem.denyWrite.map(
    (path) => `[ ! -w ${shellQuote(path)} ] || { echo ${shellQuote(`it left ${path} open`)}; exit 1; }`,
  );
  // The user's own setting for containers gives that up.
  const nesting = sandbox.enableWeakerNestedSandbox ? [] : [NESTING_CHECK];
  const script = [
    'echo',
    ...checks,
    `${proofCommand(boundary)} || { echo it did not stop a write; exit 1; }`,
    ...nesting,
    'exit 1\n',
  ];
  const [proof, manifest, settings] = await Promise.all([
    writeScratchFile(`${READABLE_SCRATCH}/proof.sh`, script.join('\n')),
    writeScratchFile('proof/.claude-plugin/plugin.json', '{"name":"belay"}'),
    writeScratchFile('proof.json', JSON.stringify({ sandbox, disableAllHooks: true })),
    writeScratchFile('proof/commands/prove.md', COMMAND),
  ]);
  const { dirname } = pathStyle(cwd);
  const args = ['-p', '/belay:prove', '--plugin-dir', dirname(dirname(manifest)), '--settings', settings, ...ALONE];
  const env = { BELAY_PROOF: proof, CLAUDE_CODE_TMPDIR: boundary.temporary };
  const { stdout, stderr } = await cli.exec([...args, ...AS_JSON, '--permission-mode', 'dontAsk', '--tools', 'Bash'], {
    env,
  });
  const texts = stdout.split('\n').flatMap((line) => parseAs(Said, line)?.replace(/<\/?local-command-\w+>/g, '') ?? []);
  const said = [...new Set([...texts, stderr])]
    .join('\n')
    .replace(/Shell command failed for pattern ".*?": (\[stderr\])?/g, '\n');
  if (said.includes(NESTS)) {
    const cause = `The sandbox of Claude Code ${cli.version} cannot keep files closed: ${NESTS}.`;
    throw new FailureError('unsupported', `${cause} Upgrade it with "claude update", or use approvals "ask".`);
  }
  if (!provesConfinement(said))
    throw noSandbox(said.trim() || 'it ran no command', cli.machine.platform, cli.machine.target);
}

/** `proveSandbox` ahead of any run. Of the user's settings it takes only the one that a container needs. */
export async function proveAlone(context: ProofContext): Promise<void> {
  const { cli, cwd } = context;
  const path = pathStyle(cwd).join(configFolder(cli), 'settings.json');
  const report = SettingsReport.parse({
    effective: await readRestrictions(cli.machine.files, path, Nesting),
    sources: [],
  });
  await proveSandbox(context, context.boundary, await translateBoundary(context, context.boundary, report));
}
