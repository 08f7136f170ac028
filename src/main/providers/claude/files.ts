import { pathStyle } from '../../paths/folders.ts';
import type { Cli } from '../../process/cli.ts';

export function configFolder({ env, home }: Cli): string {
  return env.CLAUDE_CONFIG_DIR || pathStyle(home).join(home, '.claude');
}
