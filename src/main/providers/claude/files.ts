import { parse } from 'jsonc-parser';
import { type Files, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Cli } from '../../machines/process/cli.ts';

export function configFolder({ env, home }: Pick<Cli, 'env' | 'home'>): string {
  return env.CLAUDE_CONFIG_DIR || pathStyle(home).join(home, '.claude');
}

/** Holds the user's MCP servers, among much else. */
export function stateFile({ env, home }: Pick<Cli, 'env' | 'home'>): string {
  return pathStyle(home).join(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
}

/** As much of a JSON file as can be made out. A missing one is empty. */
export async function readJson(files: Files, path: string): Promise<unknown> {
  return parse((await readText(files, path)) ?? '');
}
