import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { failToStart, runShell } from './desktop/shell.ts';
import { dataFolderOf } from './host/paths.ts';

async function main(): Promise<void> {
  const dataFolder = dataFolderOf(process.env);
  const profileFolder = join(dataFolder, 'desktop');
  mkdirSync(profileFolder, { recursive: true, mode: 0o700 });
  await runShell({ dataFolder, profileFolder, inTray: process.argv.includes('--tray') });
}

main().catch(failToStart);
