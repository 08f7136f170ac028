import type { Run } from '../../../shared/run.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import { LOOK_MS } from '../checkpoints/open-turn.ts';
import { type SiteParts, withSite } from '../checkpoints/site.ts';
import type { Git } from '../git/git.ts';

/** A changed file's lines as the change left them, masked as its diff is. */
export async function readChangedFile(
  parts: SiteParts & { redactor: Redactor },
  run: Run,
  { turn, path }: { turn: number; path: string },
): Promise<string[]> {
  const { changeStore, checkpoints } = parts.projects;
  const set = changeStore.sets(run).find((each) => each.turn === turn);
  const tree = set?.tree?.split('+')[0];
  if (!tree || !set?.files.some((file) => file.path === path && !file.binary)) {
    throw new Error(`${path} is not among the text files that run ${run.id} changed.`);
  }
  const read = async (git: Git): Promise<string> => {
    const { code, stdout } = await git.attempt(['cat-file', 'blob', `${tree}:${path}`]);
    if (code !== 0) throw new Error(`Only the diff of ${path} is still kept.`);
    return stdout.toString();
  };
  const checkpoint = (await checkpoints.restorable(run.id)).find((each) => each.tree === tree);
  const text = await (checkpoint
    ? checkpoints.withObjects(checkpoint, read)
    : withSite(parts, run, (site) => checkpoints.withFiles(site, LOOK_MS, ({ git }) => read(git))));
  const asContext = ` ${text.replace(/\n$/, '').replaceAll('\n', '\n ')}`;
  return parts.redactor
    .diff(asContext)
    .split('\n')
    .map((line) => line.slice(1));
}
