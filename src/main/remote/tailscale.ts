import { z } from 'zod';
import type { RemoteSettings } from '../../shared/remote.ts';
import { oneLine } from '../../shared/text.ts';
import { withDeadline } from '../deadline.ts';
import type { Machine } from '../machines/machine.ts';
import type { Executable } from '../machines/process/lookup.ts';
import { collectOutput, type ExecResult, type Launch } from '../machines/process/scope.ts';

/** The macOS app keeps its command off the PATH. */
const IN_MAC_APP = '/Applications/Tailscale.app/Contents/MacOS/Tailscale';
/** The app needs an origin to itself, since any page of an origin can use its keys. */
const HTTPS_PORTS = [443, 7443, 7444];
/** It waits without end where it wants something done in a browser. */
const PATIENCE_MS = 20_000;
const NO_ANSWER: ExecResult = { code: null, stdout: '', stderr: '' };
/** What `tailscale serve` prints once it forwards. */
const FORWARDING = 'Available within your tailnet';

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
/** Each `tailscale serve` that runs in the foreground has a part of its own. */
const AllServing = Serving.extend({ Foreground: z.record(z.string(), Serving).nullish() });

export type Route = Pick<RemoteSettings, 'url' | 'port'>;

const backendAt = (port: number): string => `http://127.0.0.1:${port}`;
const httpsPortOf = (url: string): string => new URL(url).port || '443';

/** Whether `url` forwards to the port, and serves nothing else. */
function forwards({ Web }: Serving, { url, port }: Route): boolean {
  const handlers = Web?.[`${new URL(url).hostname}:${httpsPortOf(url)}`]?.Handlers ?? {};
  return Object.keys(handlers).length === 1 && handlers['/']?.Proxy === backendAt(port);
}

function failureOf(args: string[], { stdout, stderr }: ExecResult): Error {
  return new Error(`"tailscale ${args.join(' ')}" failed: ${oneLine(`${stderr} ${stdout}`, 400) || 'no answer'}`);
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

  static async require(machine: Machine): Promise<Tailscale> {
    const tailscale = await Tailscale.find(machine);
    if (!tailscale) throw new Error('Tailscale is not installed, or its "tailscale" command is not on your PATH.');
    return tailscale;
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
    const { Foreground, ...lasting } = await this.#read(AllServing, ['serve', 'status', '--json']);
    const passing = Object.values(Foreground ?? {});
    const isPublic = (each: number): boolean =>
      [lasting, ...passing].some(({ AllowFunnel }) => AllowFunnel?.[`${name}:${each}`]);
    const urls = HTTPS_PORTS.filter((each) => !isPublic(each)).map((each) => new URL(`https://${name}:${each}`).origin);
    const url =
      urls.find((each) => passing.some((serving) => forwards(serving, { url: each, port }))) ??
      urls.find((each) => ![lasting, ...passing].some(({ TCP }) => TCP?.[httpsPortOf(each)]));
    if (!url)
      throw new Error(`Tailscale already serves ports ${HTTPS_PORTS.join(', ')}. Free one, or set "remote" by hand.`);
    return url;
  }

  /**
   * Forwards until `signal` aborts, and throws if that ends sooner. Not with `--bg`, which would outlast Belay and
   * lead the phone, with its key, to whichever program took the port next.
   */
  async serve({ url, port }: Route, signal: AbortSignal, began: () => void): Promise<void> {
    const args = ['serve', `--https=${httpsPortOf(url)}`, backendAt(port)];
    if (signal.aborted) return;
    const scope = this.#machine.openScope();
    const end = (): void => void scope.kill();
    const timer = setTimeout(end, PATIENCE_MS);
    signal.addEventListener('abort', end);
    try {
      const started = scope.spawn(this.#launchOf(args));
      const ending = collectOutput(started);
      started.child.stdout.on('data', (text: string) => {
        if (!text.includes(FORWARDING)) return;
        clearTimeout(timer);
        began();
      });
      const result = await ending;
      if (!signal.aborted) throw failureOf(args, result.code === 0 ? { ...result, stdout: 'It has stopped.' } : result);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      await scope.kill();
    }
  }

  #launchOf(args: string[]): Launch {
    const { env, neutralFolder: cwd } = this.#machine;
    return { file: this.#program.file, args: [...this.#program.args, ...args], env, cwd };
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
    const scope = this.#machine.openScope();
    try {
      const result = await withDeadline(scope.exec(this.#launchOf(args)), PATIENCE_MS, () => NO_ANSWER);
      if (result.code !== 0) throw failureOf(args, result);
      return result.stdout;
    } finally {
      await scope.kill();
    }
  }
}
