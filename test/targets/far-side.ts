import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { readProcFile } from '../../src/main/machines/process/process-table.ts';
import { shellQuote } from '../../src/main/machines/process/shell-quote.ts';
import { reservePort } from '../../src/main/machines/reserve-port.ts';
import type { Fixture } from '../support/fixture.ts';
import { REPO, type World } from '../support/world.ts';

// Real targets on this machine. Imports no test runner, so that e2e can use it.

const SYSTEM_PATH = '/usr/bin:/bin';

/**
 * Gives the world's home, CLIs and variables to the far side, where only a login finds them, and leaves the host none.
 * `onlyThere` is a folder that shows `itsFiles` on the far side, and is empty here.
 */
export function splitWorld(world: World) {
  const { HOME, ...variables } = world.env;
  const profile = Object.entries(variables).map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
  world.write(join(world.home, '.bash_profile'), `echo Welcome\n${profile.join('')}`);
  for (const name of Object.keys(world.env)) delete world.env[name];
  const near = { HOME: world.folder('near'), BELAY_HOME: world.dataFolder, TMPDIR: world.folder('tmp') };
  Object.assign(world.env, near, { PATH: SYSTEM_PATH, LANG: 'C.UTF-8', TERM: 'xterm-256color' });
  const [onlyThere, itsFiles] = [world.folder('only-there'), world.folder('its-files')];
  const system = ['--bind', '/', '/', '--dev', '/dev'];
  const ownFiles = ['--bind', itsFiles, onlyThere];
  // The checkout, with the CLIs in it, or the world may itself lie under /tmp.
  const ownTmp = ['--tmpfs', '/tmp', ...[REPO, world.root].flatMap((folder) => ['--bind', folder, folder])];
  const login = ['--setenv', 'HOME', world.home, '--setenv', 'SHELL', '/bin/bash'];
  return {
    world,
    onlyThere,
    itsFiles,
    mounts: [...system, ...ownFiles],
    bubblewrap: ['bwrap', ...system, ...ownTmp, ...ownFiles, ...login],
  };
}
export type FarSide = ReturnType<typeof splitWorld>;

async function listen(server: ReturnType<typeof createServer>) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** The network between the two sides. New connections work again after a cut or a freeze. */
async function startRelay(world: World, to: number) {
  const sockets: Socket[] = [];
  const frozen = new Set<Socket>();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: to, host: '127.0.0.1', noDelay: true });
    for (const [from, into] of [[near, far] as const, [far, near] as const]) {
      sockets.push(from);
      from.on('error', () => {}).on('close', () => frozen.has(from) || into.destroy());
      from.pipe(into);
    }
  });
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  world.onDispose(() => {
    cut();
    server.close();
  });
  return {
    port: await listen(server),
    made: () => sockets.length / 2,
    open: () => sockets.filter((socket) => !socket.destroyed).length / 2,
    cut,
    /** Neither side hears anything more, not even that the other has gone. */
    freeze() {
      for (const socket of sockets) frozen.add(socket.unpipe().pause());
    },
  };
}

/** A real sshd with throwaway keys. It has a user database of its own, whose one user has the world's home. */
export async function startSshd({ world, mounts }: FarSide) {
  const file = (name: string) => join(world.folder('ssh'), name);
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file(key)]);
  const port = await reservePort();
  const config = [
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${file('host')}`, `AuthorizedKeysFile ${file('user.pub')}`],
    ...['StrictModes no', 'PidFile none', 'UsePAM no', 'AcceptEnv *', 'KexAlgorithms curve25519-sha256'],
  ];
  const identity = [
    ...['--unshare-user', '--uid', '1000', '--gid', '1000', '--die-with-parent'],
    ...['--ro-bind', world.write(file('passwd'), `tester:*:1000:1000::${world.home}:/bin/bash\n`), '/etc/passwd'],
    ...['--ro-bind', world.write(file('group'), 'tester:x:1000:\n'), '/etc/group'],
  ];
  const command = ['/usr/sbin/sshd', '-D', '-e', '-f', world.write(file('sshd_config'), config.join('\n'))];
  const sshd = spawn('bwrap', [...mounts, ...identity, ...command], { env: { PATH: SYSTEM_PATH } });
  const exited = once(sshd, 'exit');
  const stop = () => sshd.kill() && exited;
  world.onDispose(stop);
  const [said] = await once(createInterface({ input: sshd.stderr }), 'line');
  if (!said.startsWith('Server listening')) throw new Error(`sshd did not start: ${said}`);

  const relay = await startRelay(world, port);
  const knownHosts = world.write(file('known_hosts'), `far ${readFileSync(file('host.pub'))}`);
  const client = [
    ...['HostName 127.0.0.1', `Port ${relay.port}`, 'HostKeyAlias far', `UserKnownHostsFile ${knownHosts}`],
    ...['GlobalKnownHostsFile /dev/null', `IdentityFile ${file('user')}`, 'IdentitiesOnly yes'],
    // What a user's configuration may well ask for.
    ...['ForwardAgent yes', 'RequestTTY force', 'RemoteCommand exit 9', 'ControlPersist yes', 'SendEnv *_KEY'],
  ];
  const target = { ssh: 'tester@far', args: ['-F', world.write(file('config'), client.join('\n'))] };
  return { target, relay, knownHosts, file, stop };
}

/** Adds to the settings that the world has. */
export function setTargets(world: World, targets: object) {
  mkdirSync(world.dataFolder, { recursive: true });
  const path = join(world.dataFolder, 'settings.json');
  world.writeSettings({ ...JSON.parse(readFileSync(path, { encoding: 'utf8', flag: 'a+' }) || '{}'), targets });
}

/** The same CLI, found only on the far side of SSH or of bubblewrap with a process table of its own. */
export function onTarget(fixture: Fixture, kind: 'ssh' | 'bubblewrap'): Fixture {
  async function move(world: World) {
    const side = splitWorld(world);
    const command = [...side.bubblewrap, '--unshare-pid', '--proc', '/proc'];
    setTargets(world, { far: kind === 'ssh' ? (await startSshd(side)).target : { command } });
  }
  return {
    ...fixture,
    name: `${fixture.name} through ${kind}`,
    target: 'far',
    install: (world) => fixture.install(world).then((model) => move(world).then(() => model)),
    installSignedOut: (world) => fixture.installSignedOut(world).then(() => move(world)),
  };
}

/** The command lines of the processes whose home is the far side's, and Belay's folders in that home. */
export function leftOnTarget({ home }: World, withPids = false) {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  const processes = pids.filter((pid) => readProcFile(pid, 'environ').split('\0').includes(`HOME=${home}`));
  const folders = readdirSync(home).filter((name) => name.startsWith('.belay-run'));
  const describe = (pid: number) => (withPids ? `${pid} ` : '') + readProcFile(pid, 'cmdline').replaceAll('\0', ' ');
  return [...processes.map(describe), ...folders];
}
