import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { type Files, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';

const PackageFile = z.object({ scripts: z.record(z.string(), z.string()) });

/** The scripts of a folder's `package.json`. None if it is absent or broken. */
export async function readPackageScripts(files: Files, folder: string): Promise<Record<string, string>> {
  const text = await readText(files, pathStyle(folder).join(folder, 'package.json'));
  return PackageFile.safeParse(parse(text ?? '')).data?.scripts ?? {};
}
