import { pathStyle } from '../../machines/paths/folders.ts';
import type { Cli } from '../../machines/process/cli.ts';

export function configFolder({ env, home }: Cli): string {
  return env.CLAUDE_CONFIG_DIR || pathStyle(home).join(home, '.claude');
}
