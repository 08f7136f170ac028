import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, cpSync, globSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { reservePort } from '../../src/main/machines/reserve-port.ts';
import { quitOnDispose, windowless } from '../support/belay.ts';
import { REPO, type World } from '../support/world.ts';

export const SLOWLY = { timeout: 120_000, interval: 250 };

function endWith(world: World, child: ChildProcess) {
  const exited = once(child, 'exit');
  world.onDispose(() => child.kill('SIGINT') && exited);
}

async function startPostgres(world: World) {
  const [bin] = globSync('/usr/lib/postgresql/*/bin');
  if (!bin) throw new Error("Install Debian's postgresql package.");
  const [folder, port] = [world.folder('postgres'), String(await reservePort())];
  // PostgreSQL refuses to run as root.
  const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  if (nobody) chownSync(folder, nobody.uid, nobody.gid);
  chmodSync(world.root, 0o711);
  const options = { ...nobody, cwd: folder, env: world.env, stdio: 'ignore' } as const;
  execFileSync(`${bin}/initdb`, ['-D', folder, '-U', 'paperclip', '-A', 'trust', '--no-sync'], options);
  endWith(world, spawn(`${bin}/postgres`, ['-D', folder, '-F', '-h', '127.0.0.1', '-p', port, '-k', ''], options));
  await expect.poll(() => execFileSync(`${bin}/pg_isready`, ['-h', '127.0.0.1', '-p', port], options)).toBeNull();
  return `postgres://paperclip@127.0.0.1:${port}/postgres`;
}

/** The Paperclip that npm installed in `prefix`, on loopback, with the built adapter and one company. */
export async function startPaperclip(world: World, prefix: string, adapterType = 'belay') {
  const modules = resolve(prefix, 'node_modules');
  const port = String(await reservePort());
  const url = `http://127.0.0.1:${port}`;
  const env = {
    ...windowless(world),
    ...(adapterType !== 'belay' && { BELAY_PAPERCLIP_TYPE: adapterType }),
    HOST: '127.0.0.1',
    PORT: port,
    DATABASE_URL: await startPostgres(world),
    PAPERCLIP_MIGRATION_AUTO_APPLY: 'true',
    PAPERCLIP_AGENT_JWT_SECRET: 'made-up-signing-secret',
    PAPERCLIP_TELEMETRY_DISABLED: '1',
    PAPERCLIP_ANNOUNCEMENTS_ENABLED: 'false',
    PAPERCLIP_DB_BACKUP_ENABLED: 'false',
  };
  const options = { env, cwd: env.HOME };
  quitOnDispose(world);
  const server = join(modules, '@paperclipai', 'server', 'dist', 'index.js');
  endWith(world, spawn(process.execPath, [server], { ...options, stdio: ['ignore', 'ignore', 'inherit'] }));

  async function api(path: string, body?: object, method = 'POST') {
    const change = { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
    const response = await fetch(`${url}/api${path}`, body && change);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }
  await expect.poll(() => api('/adapters'), SLOWLY).toBeDefined();

  const packageName = join(world.root, 'adapter');
  cpSync(join(REPO, 'out', 'paperclip'), packageName, { recursive: true });
  const install = ['adapter', 'install', '--payload-json', JSON.stringify({ packageName, isLocalPath: true })];
  execFileSync(process.execPath, [join(modules, '.bin', 'paperclipai'), ...install, '--api-base', url], options);
  const company = `/companies/${(await api('/companies', { name: 'Test' })).id}`;

  const hire = (name: string, adapterConfig: object, rest = {}) =>
    api(`${company}/agents`, { name, adapterType, adapterConfig, ...rest });

  const assign = (agent: { id: string }, description: string, rest = {}) =>
    api(`${company}/issues`, { title: agent.id, description, status: 'todo', assigneeAgentId: agent.id, ...rest });

  /** Waits for the agent's heartbeat of that number to end. */
  async function heartbeat(agent: { id: string }, number: number) {
    const find = async () => (await api(`${company}/heartbeat-runs?agentId=${agent.id}`)).at(-number);
    await expect.poll(async () => (await find())?.finishedAt, SLOWLY).toBeTruthy();
    return api(`/heartbeat-runs/${(await find()).id}`);
  }
  return { api, url, company, hire, assign, heartbeat };
}
export type Paperclip = Awaited<ReturnType<typeof startPaperclip>>;
