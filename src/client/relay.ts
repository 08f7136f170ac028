// On the bridge's fast path: import nothing.

/** The relay's two sides. Each carries lines of JSON-RPC, without their line feeds. */
export interface RelayPorts {
  toClient(line: string): void;
  /** `false` if the line certainly reached no host, because the connection had broken. `hostLost` then follows. */
  toHost(line: string): boolean;
  /** Finds or starts a host, and later calls `hostFound` or `hostUnreachable`. */
  findHost(): void;
  /** Tells the host that nothing more will come. It closes the connection once it has answered. */
  hangUp(): void;
}

interface Message {
  id?: unknown;
  method?: unknown;
  params?: { requestId?: unknown; cursor?: unknown };
  result?: unknown;
}

/** A line from the MCP client. */
interface Entry extends Message {
  line: string;
  /** How many hosts have stopped without answering it. */
  losses: number;
}

/** `away` has no host and seeks none; `broken` has a dead connection that has yet to report its end. */
type State = 'away' | 'seeking' | 'replaying' | 'open' | 'broken';

const REPLAY_ID = 'belay-bridge-replay';
/** So that a request that crashes every host does not start them for ever. */
const MAX_LOSSES = 5;
const PARSE_ERROR = -32700;
const INTERNAL_ERROR = -32603;

const CUT_OFF =
  'The Belay host stopped during this call, which may or may not have taken effect and was not sent again. Runs are kept: see list_terminals before you repeat it. Your next call starts Belay again.';
const KEEPS_STOPPING = 'The Belay host keeps stopping, so this call was not made. Run "belay doctor".';

/** Keeps one MCP session alive across any number of hosts. It does no I/O of its own. */
export class Relay {
  readonly #ports: RelayPorts;
  #state: State = 'away';
  #unsent: Entry[] = [];
  readonly #inFlight = new Map<unknown, Entry>();
  /** The client's `initialize`, which each later host must hear too, and the latest answer to it. */
  #handshake: { params: unknown; result: unknown } | undefined;
  /** The latest result of `tools/list` and its like. Some clients poll these, which must not start a host. */
  readonly #listings = new Map<unknown, unknown>();
  #clientIsDone = false;

  constructor(ports: RelayPorts) {
    this.#ports = ports;
  }

  start(): void {
    this.#state = 'seeking';
    this.#ports.findHost();
  }

  fromClient(line: string): void {
    const { id, method, params } = parse(line) ?? {};
    if (method === 'notifications/cancelled') {
      this.#inFlight.delete(params?.requestId);
      this.#unsent = this.#unsent.filter((entry) => !isRequest(entry) || entry.id !== params?.requestId);
    }
    this.#route({ line, id, method, params, losses: 0 });
  }

  /** For a line that was too long to read. */
  unreadable(problem: string): void {
    this.#tell({ id: null, error: { code: PARSE_ERROR, message: problem } });
  }

  clientDone(): void {
    this.#clientIsDone = true;
    if (this.#state === 'open') this.#ports.hangUp();
  }

  hostFound(): void {
    if (this.#handshake) {
      this.#state = 'replaying';
      this.#ports.toHost(lineOf({ id: REPLAY_ID, method: 'initialize', params: this.#handshake.params }));
    } else this.#open();
  }

  fromHost(line: string): void {
    const { id, method, result } = parse(line) ?? {};
    if (this.#state === 'replaying' && id === REPLAY_ID) {
      this.#replayed(result);
      return;
    }
    const request = method === undefined ? this.#inFlight.get(id) : undefined;
    if (request) this.#inFlight.delete(id);
    if (request && result !== undefined) {
      if (request.method === 'initialize') this.#handshake = { params: request.params, result };
      if (isListing(request)) this.#listings.set(request.method, result);
    }
    this.#ports.toClient(line);
  }

  hostLost(): void {
    const inFlight = [...this.#inFlight.values()];
    const again = [...inFlight.filter(isRepeatable), ...this.#unsent];
    this.#forgetHost();
    for (const entry of inFlight) if (!isRepeatable(entry)) this.#fail(entry, CUT_OFF);
    for (const entry of again) {
      if (++entry.losses < MAX_LOSSES) this.#route(entry);
      else this.#fail(entry, KEEPS_STOPPING);
    }
  }

  hostUnreachable(problem: string): void {
    const unsent = this.#unsent;
    this.#forgetHost();
    for (const entry of unsent) if (!this.#answerAlone(entry)) this.#fail(entry, `This call was not made. ${problem}`);
  }

  #forgetHost(): void {
    this.#state = 'away';
    this.#unsent = [];
    this.#inFlight.clear();
  }

  #route(entry: Entry): void {
    if (this.#state === 'away' && this.#answerAlone(entry)) return;
    if (this.#state === 'open') {
      if (this.#ports.toHost(entry.line)) {
        if (isRequest(entry)) this.#inFlight.set(entry.id, entry);
        return;
      }
      this.#state = 'broken';
    }
    this.#unsent.push(entry);
    if (this.#state === 'away') this.start();
  }

  /** Deals with what a client sends by itself while nobody uses it. `false` if the entry needs a host. */
  #answerAlone(entry: Entry): boolean {
    if (!isRequest(entry)) {
      if (!parse(entry.line)) this.unreadable('The line is not a JSON-RPC message.');
      return true;
    }
    const result = entry.method === 'ping' ? {} : isListing(entry) && this.#listings.get(entry.method);
    if (result) this.#tell({ id: entry.id, result });
    return Boolean(result);
  }

  #replayed(result: unknown): void {
    this.#ports.toHost(lineOf({ method: 'notifications/initialized' }));
    // The answer holds the host's version, so another answer means an upgrade, and perhaps other tools.
    if (this.#handshake && JSON.stringify(result) !== JSON.stringify(this.#handshake.result)) {
      this.#handshake.result = result;
      this.#listings.clear();
      this.#tell({ method: 'notifications/tools/list_changed' });
    }
    this.#open();
  }

  #open(): void {
    this.#state = 'open';
    for (const entry of this.#unsent.splice(0)) this.#route(entry);
    if (this.#clientIsDone) this.#ports.hangUp();
  }

  /** A tool's failure goes in its result, as the host sends it: some clients hide protocol errors from the model. */
  #fail(entry: Entry, message: string): void {
    if (!isRequest(entry)) return;
    const { id, method } = entry;
    const data = { error: message };
    const result = { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data, isError: true };
    this.#tell(method === 'tools/call' ? { id, result } : { id, error: { code: INTERNAL_ERROR, message } });
  }

  #tell(message: object): void {
    this.#ports.toClient(lineOf(message));
  }
}

function parse(line: string): Message | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function lineOf(message: object): string {
  return JSON.stringify({ jsonrpc: '2.0', ...message });
}

function isRequest({ id, method }: Message): boolean {
  return id !== undefined && typeof method === 'string';
}

function isListing({ method, params }: Message): boolean {
  return String(method).endsWith('/list') && params?.cursor === undefined;
}

/** These change nothing, and a client that gets an error for one gives up on the whole session. */
function isRepeatable(entry: Entry): boolean {
  return entry.method === 'initialize' || entry.method === 'ping' || isListing(entry);
}
