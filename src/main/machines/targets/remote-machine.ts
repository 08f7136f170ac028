import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { FailureError } from '../../../shared/failure.ts';
import { withDeadline } from '../../deadline.ts';
import type { Machine, MachineScope } from '../machine.ts';
import type { Environment } from '../process/cli.ts';
import { MARKER_VARIABLE, parseEnvironment } from '../process/environment.ts';
import { searchPath } from '../process/host-environment.ts';
import { LOGIN_SHELL_DEADLINE_MS, loginFlags } from '../process/login-shell.ts';
import type { Link } from './link.ts';
import { remoteDisk } from './remote-disk.ts';
import { remoteFiles } from './remote-files.ts';
import { RemoteScope } from './remote-scope.ts';
import type { Reply } from './replies.ts';
import type { Carrier } from './route.ts';
import { environmentScript, REMOTE_MARKER, scratchName, sh } from './scripts.ts';
import type { Shell } from './shell.ts';

/** Without these a prefix that only confines, such as bubblewrap, would have no user at all. */
const IDENTITY = ['HOME', 'PATH', 'USER', 'LOGNAME', 'SHELL', 'LANG', 'TMPDIR'];
const OF_ONE_SHELL = ['PWD', 'OLDPWD', 'SHLVL', '_', REMOTE_MARKER];

/** Takes `pid` and `since`. The link's own shells are no one else's, whatever pid a namespace gives them. */
const IS_RUNNING = String.raw`kill -0 "$pid" && [ "$pid" != $$ ] || exit 1
[ -r /proc/stat ] || exit 0
awk -v since="$since" -v self=$$ '
  $1 == "btime" { boot = $2 }
  FILENAME != "/proc/stat" { sub(/.*\) /, ""); exit $1 == "Z" || $2 == self || boot + $20 / 100 > since / 1000 + 2 }
' /proc/stat "/proc/$pid/stat"`;

export interface RemoteMachinePlan {
  link: Link;
  carriers: { openScope(runId?: number): Carrier };
  overSsh: boolean;
  /** Tells this Belay's lasting files there from those of another that uses the same account. */
  ownerId: string;
}

/** Learns what kind of machine is behind a link, and the environment that a login has there. */
export async function remoteMachine({ link, carriers, overSsh, ownerId }: RemoteMachinePlan): Promise<Machine> {
  const separator = randomBytes(16).toString('hex');
  const { output } = await link.ask(sh`uname -s; awk ${environmentScript(separator)}`);
  const inherited = variablesIn(String(output), separator);
  const { HOME: home = '' } = inherited;
  if (!home.startsWith('/')) {
    const remedy = 'Belay needs HOME to be set there, and the usual POSIX utilities, awk among them.';
    throw new FailureError('unsupported', `Target ${link.target} did not tell its home folder. ${remedy}`);
  }
  const platform = String(output).startsWith('Darwin') ? 'darwin' : 'linux';
  const shell: Shell = {
    ask: (script) => link.ask(script),
    run: (script, input) => runAlone(openScope(), script, { PATH: inherited.PATH ?? '/usr/bin:/bin' }, input),
  };
  const files = remoteFiles(shell);
  const realHome = (await files.realPath(home)) ?? home;
  const privateFolder = posix.join(realHome, scratchName(link.id));
  // Two targets may share a home folder.
  const keptFolder = posix.join(realHome, '.belay-kept', `${link.target}-${ownerId}`);
  const names = Object.keys(inherited).filter((name) => name !== MARKER_VARIABLE);
  let opened = 0;
  const openScope = (runId?: number): MachineScope => {
    const local = carriers.openScope(runId);
    return new RemoteScope({ link, local, number: ++opened, privateFolder, inherited: names, overSsh });
  };

  const own = ownVariables(inherited, link.route('', 'pipe').env);
  const login = { ...own, ...(await loginVariables(openScope(), own, home, separator, link.roundTripMs)) };
  // A profile may set PATH afresh, and lose what an image had put there.
  const env = { ...login, PATH: searchPath(login, own.PATH ?? '', platform, home) };
  return {
    target: link.target,
    platform,
    env,
    home,
    privateFolder,
    keptFolder: (await files.realPath(keptFolder)) ?? keptFolder,
    neutralFolder: '/',
    files,
    disk: remoteDisk(shell),
    openScope,
    isRunning: async (pid, since) => (await link.ask(`${sh`pid=${pid} since=${since}`}\n${IS_RUNNING}`)).status === 0,
    async findExecutable(command, { PATH = '' }) {
      const folders = command.includes('/') ? [home] : PATH.split(':');
      const checks = folders.map(
        (folder) => sh`at=${posix.resolve(folder, command)}; [ -f "$at" ] && [ -x "$at" ] && printf %s "$at" && exit`,
      );
      const path = String((await link.ask(checks.join('\n'))).output);
      return path ? { path, file: path, args: [] } : null;
    },
  };
}

async function runAlone(scope: MachineScope, script: string, env: Environment, input?: Buffer): Promise<Reply> {
  try {
    const { child, ended } = scope.spawn({ file: '/bin/sh', args: ['-c', script], env, cwd: '/', leavesNothing: true });
    child.stdin.end(input);
    child.stderr.resume();
    const [output, { code, error }] = await Promise.all([buffer(child.stdout), ended]);
    if (error) throw error;
    return { status: code ?? 1, output };
  } finally {
    await scope.kill();
  }
}

/** Leaves out what a prefix such as bubblewrap handed on from this computer, which the local marker gives away. */
function ownVariables(inherited: Environment, given: Environment): Environment {
  const isOurs = (name: string, value: string): boolean =>
    name === MARKER_VARIABLE || (MARKER_VARIABLE in inherited && given[name] === value && !IDENTITY.includes(name));
  return Object.fromEntries(Object.entries(inherited).filter(([name, value]) => !isOurs(name, value)));
}

function variablesIn(text: string, separator: string): Environment {
  const all = parseEnvironment(text.split(separator).slice(1, -1).join('\0'));
  return Object.fromEntries(Object.entries(all).filter(([name]) => !OF_ONE_SHELL.includes(name)));
}

/** Start-up files that hang or fail leave the variables as they were. */
async function loginVariables(
  scope: MachineScope,
  env: Environment,
  home: string,
  separator: string,
  roundTripMs: number,
): Promise<Environment> {
  const shell = env.SHELL || '/bin/sh';
  const args = [...loginFlags(shell), sh`awk ${environmentScript(separator)}`];
  try {
    const printed = scope.exec({ file: shell, args, env, cwd: home }).then(({ stdout }) => stdout);
    return variablesIn(await withDeadline(printed, LOGIN_SHELL_DEADLINE_MS + roundTripMs, () => ''), separator);
  } finally {
    await scope.kill();
  }
}
