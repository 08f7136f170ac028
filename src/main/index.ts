import { mkdirSync } from 'node:fs';
import { enableCompileCache, flushCompileCache } from 'node:module';
import { join } from 'node:path';
import { DATA_FOLDER_FLAG } from './desktop/windows-shortcuts.ts';
import { dataFolderOf } from './machines/paths/home.ts';
import { explainStorageError } from './storage/database.ts';

const inTray = process.argv.includes('--tray');
const folderFlag = process.argv.find((word) => word.startsWith(DATA_FOLDER_FLAG));
if (folderFlag) process.env.BELAY_HOME = folderFlag.slice(DATA_FOLDER_FLAG.length);

async function main(): Promise<void> {
  const dataFolder = dataFolderOf(process.env);
  const profileFolder = join(dataFolder, 'desktop');
  try {
    mkdirSync(profileFolder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Error(explainStorageError(error, dataFolder));
  }
  enableCompileCache(join(profileFolder, 'compile-cache'));
  // The build makes this a `require`, so it is done before Electron is ready.
  const { runShell } = await import('./desktop/shell.ts');
  await runShell({ dataFolder, profileFolder, inTray });
  flushCompileCache();
}

main().catch(async (error: unknown) => (await import('./desktop/shell.ts')).failToStart(error, inTray));
