import { release } from 'node:os';
import type { WindowsPty } from '../../shared/terminal.ts';

export function windowsPtyOf(
  platform: NodeJS.Platform = process.platform,
  version = release(),
): WindowsPty | undefined {
  return platform === 'win32' ? { backend: 'conpty', buildNumber: Number(version.split('.')[2]) } : undefined;
}
