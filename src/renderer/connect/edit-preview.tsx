import type { ReactNode } from 'react';
import type { ConnectPreview } from '../../shared/api/connect.ts';
import { useShortFolder } from '../stores/host.ts';
import { Revealed } from '../ui/revealed.tsx';

const COLOURS: Record<string, string> = { '+': 'text-good', '-': 'text-bad' };
const EFFECTS: Record<ConnectPreview['effect'], (file: string) => string> = {
  create: (file) => `Belay will create ${file} with this entry.`,
  edit: (file) =>
    `Belay will change only its own entry in ${file}. If the file holds anything else, it is backed up first.`,
  delete: (file) => `Belay will delete ${file}, which holds only what Belay put there.`,
  none: (file) => `${file} needs no change.`,
};

/** What Belay is about to do to another program's file. */
export function EditPreview({ file, effect, diff }: Pick<ConnectPreview, 'file' | 'effect' | 'diff'>): ReactNode {
  return (
    <>
      <p className="wrap-anywhere">{EFFECTS[effect](useShortFolder(file))}</p>
      {diff && (
        <pre className="rounded-md bg-well p-2.5 text-[12px] leading-4.5 whitespace-pre-wrap wrap-anywhere">
          {diff.split(/(?<=\n)/).map((line, index) => (
            <span key={index} className={COLOURS[line.charAt(0)]}>
              <Revealed text={line} />
            </span>
          ))}
        </pre>
      )}
    </>
  );
}
