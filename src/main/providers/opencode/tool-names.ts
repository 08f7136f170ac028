import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { Cli } from '../../machines/process/cli.ts';
import type { ToolReading } from '../acp/descriptor.ts';
import type { ToolCall } from '../acp/protocol.ts';
import { query } from './cli.ts';

const Config = z.object({ mcp: z.record(z.string(), z.unknown()).default({}) });
const MAYBE_OF_SERVER = /^[\w-]+_[\w-]+$/;

/** Tells a page's address, and an MCP tool from the one name that OpenCode gives it: `SERVER_TOOL`. */
export class ToolNames {
  readonly #cli: Cli;
  readonly #trusted: boolean;
  #servers: string[] | undefined;

  constructor(cli: Cli, trusted: boolean) {
    this.#cli = cli;
    this.#trusted = trusted;
  }

  /** The servers' names cost a process, so they are read when the first such tool asks. */
  async prepare({ kind, title }: ToolCall): Promise<void> {
    if (this.#servers || kind !== 'other' || title === 'external_directory' || !MAYBE_OF_SERVER.test(title ?? ''))
      return;
    const printed = await query(this.#cli, ['debug', 'config'], this.#trusted).catch(() => '');
    this.#servers = Object.keys(Config.safeParse(parse(printed)).data?.mcp ?? {});
  }

  of({ kind, title = '', rawInput }: ToolCall): ToolReading['names'] {
    if (kind === 'fetch' && typeof rawInput?.url === 'string') return { url: rawInput.url };
    const starts = (server: string): boolean => title.startsWith(`${server.replace(/[^\w-]/g, '_')}_`);
    const [server, rival] = kind === 'other' ? (this.#servers ?? []).filter(starts) : [];
    // With servers `a` and `a_b`, the tool `a_b_c` could be either's.
    return server === undefined || rival ? undefined : { mcp: { server, tool: title.slice(server.length + 1) } };
  }
}
