import { z } from 'zod';
import type { RemoteSettings } from '../../shared/remote.ts';
import { oneLine } from '../../shared/text.ts';
import type { Machine } from '../machines/machine.ts';
import type { Executable } from '../machines/process/lookup.ts';

/** The macOS app keeps its command off the PATH. */
const IN_MAC_APP = '/Applications/Tailscale.app/Contents/MacOS/Tailscale';
/** The app needs an origin to itself, since any page of an origin can use its keys. */
const HTTPS_PORTS = [443, 7443, 7444];
const PATIENCE_MS = 20_000;

const Status = z.object({
  BackendState: z.string(),
  Self: z.object({ DNSName: z.string() }).nullish(),
  CertDomains: z.array(z.string()).nullish(),
});

const Handlers = z.record(z.string(), z.object({ Proxy: z.string().optional() }));
const Serving = z.object({
  TCP: z.record(z.string(), z.unknown()).nullish(),
  Web: z.record(z.string(), z.object({ Handlers })).nullish(),
  AllowFunnel: z.record(z.string(), z.boolean()).nullish(),
});
type Serving = z.infer<typeof Serving>;

const backendAt = (port: number): string => `http://127.0.0.1:${port}`;
const httpsPortOf = (url: string): string => new URL(url).port || '443';

/** Whether `url` forwards to the port, and serves nothing else. */
function forwards({ Web }: Serving, { url, port }: Pick<RemoteSettings, 'url' | 'port'>): boolean {
  const handlers = Web?.[`${new URL(url).hostname}:${httpsPortOf(url)}`]?.Handlers ?? {};
  return Object.keys(handlers).length === 1 && handlers['/']?.Proxy === backendAt(port);
}

/** Tailscale's own command. It never replaces what the user serves, and never uses Funnel, which is public. */
export class Tailscale {
  readonly #machine: Machine;
  readonly #program: Executable;

  static async find(machine: Machine): Promise<Tailscale | undefined> {
    const program =
      (await machine.findExecutable('tailscale', machine.env)) ??
      (machine.platform === 'darwin' ? await machine.findExecutable(IN_MAC_APP, machine.env) : null);
    return program ? new Tailscale(machine, program) : undefined;
  }

  private constructor(machine: Machine, program: Executable) {
    this.#machine = machine;
    this.#program = program;
  }

  /** The address under which it could serve this port. */
  async urlFor(port: number): Promise<string> {
    const { BackendState, Self, CertDomains } = await this.#read(Status, ['status', '--json']);
    const name = Self?.DNSName.replace(/\.$/, '');
    if (BackendState !== 'Running')
      throw new Error(`Tailscale is not connected (${BackendState}). Sign in to it first.`);
    if (!name || !CertDomains?.includes(name)) {
      throw new Error(
        'Your tailnet has no HTTPS. Turn on MagicDNS and HTTPS certificates in its admin console, under DNS.',
      );
    }
    const serving = await this.#serving();
    const urls = HTTPS_PORTS.filter((each) => !serving.AllowFunnel?.[`${name}:${each}`]).map(
      (each) => new URL(`https://${name}:${each}`).origin,
    );
    const url =
      urls.find((each) => forwards(serving, { url: each, port })) ??
      urls.find((each) => !serving.TCP?.[httpsPortOf(each)]);
    if (!url)
      throw new Error(`Tailscale already serves ports ${HTTPS_PORTS.join(', ')}. Free one, or set "remote" by hand.`);
    return url;
  }

  async serve({ url, port }: Pick<RemoteSettings, 'url' | 'port'>): Promise<void> {
    await this.#run(['serve', '--bg', `--https=${httpsPortOf(url)}`, backendAt(port)]);
  }

  async stopServing(remote: RemoteSettings): Promise<void> {
    if (forwards(await this.#serving(), remote))
      await this.#run(['serve', `--https=${httpsPortOf(remote.url)}`, 'off']);
  }

  #serving(): Promise<Serving> {
    return this.#read(Serving, ['serve', 'status', '--json']);
  }

  async #read<Value>(schema: z.ZodType<Value>, args: string[]): Promise<Value> {
    const text = await this.#run(args);
    try {
      return schema.parse(JSON.parse(text.trim() || '{}') ?? {});
    } catch {
      throw new Error(`"tailscale ${args.join(' ')}" printed what Belay cannot read: ${oneLine(text, 200)}`);
    }
  }

  async #run(args: string[]): Promise<string> {
    const { env, neutralFolder: cwd } = this.#machine;
    const scope = this.#machine.openScope();
    // It waits without end where it wants something done in a browser.
    const timer = setTimeout(() => void scope.kill(), PATIENCE_MS);
    try {
      const launch = { file: this.#program.file, args: [...this.#program.args, ...args], env, cwd };
      const { code, stdout, stderr } = await scope.exec(launch);
      if (code === 0) return stdout;
      throw new Error(`"tailscale ${args.join(' ')}" failed: ${oneLine(`${stderr} ${stdout}`, 400) || 'no answer'}`);
    } finally {
      clearTimeout(timer);
      await scope.kill();
    }
  }
}
