import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { failToStart, runShell } from './desktop/shell.ts';
import { dataFolderOf } from './paths/home.ts';
import { explainStorageError } from './store/database.ts';

const inTray = process.argv.includes('--tray');

async function main(): Promise<void> {
  const dataFolder = dataFolderOf(process.env);
  const profileFolder = join(dataFolder, 'desktop');
  try {
    mkdirSync(profileFolder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Error(explainStorageError(error, dataFolder));
  }
  await runShell({ dataFolder, profileFolder, inTray });
}

main().catch((error: unknown) => failToStart(error, inTray));
