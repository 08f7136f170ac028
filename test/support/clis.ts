import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import lt from 'semver/functions/lt.js';

/** `npm run check:clis` puts one release in place of the pinned one. */
const release: { name: string; version: string; bin: string } | null = JSON.parse(process.env.BELAY_TEST_CLI ?? 'null');

/** The program of a real CLI. */
export function cliPath(name: string): string {
  const pinned = join(import.meta.dirname, '..', 'clis', 'node_modules', '.bin', name);
  return realpathSync(release?.name === name ? release.bin : pinned);
}

/** Whether the lane is trying a release from before this version. */
export function isOlderThan(name: string, version: string): boolean {
  return release?.name === name && lt(release.version, version);
}
