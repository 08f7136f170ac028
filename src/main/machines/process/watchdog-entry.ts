// Outlives the host and ends whatever it started. The host writes "+PID" and "-PID" for process groups, and
// "=IDENTITY" for a process that shows no marker. The pipe closes however the host dies.
import { createInterface } from 'node:readline';
import { ProcessTree } from './tree.ts';

/** Long enough for a shell on a target such as bubblewrap, which is in the tree, to clear up. */
const PATIENCE_MS = 1000;

const marker = process.argv[2];
if (!marker) throw new Error('usage: watchdog MARKER');
const tree = new ProcessTree(marker);

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const pid = Number(line.slice(1));
    if (line.startsWith('=')) tree.seen.add(line.slice(1));
    else if (line.startsWith('+')) tree.groups.add(pid);
    else tree.groups.delete(pid);
  })
  .on('close', () => void tree.kill(PATIENCE_MS));
