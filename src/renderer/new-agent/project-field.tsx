import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { TrustOffer } from '../access/trust.tsx';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { expandHome, useHost, useShortFolder } from '../stores/host.ts';
import { PER_CLI, setFolderOn, useForm } from '../stores/new-agent-form.ts';
import { FolderField, recentFolders } from '../targets/folder-field.tsx';
import { MachineSelect } from '../targets/machine-select.tsx';
import { folderName } from '../ui/format.ts';
import { focusPrompt } from './focus-prompt.ts';

const OFFERED = 6;

/** Those of Belay's runs, and then those that the CLIs' own conversations were in. */
function useRecentProjects(target: string | undefined): string[] {
  const ofRuns = useMemo(() => recentFolders(target), [target]);
  const { value = [] } = useFetched(target, async (machine) => (machine ? [] : call('history.recentProjects')), {
    topic: 'history',
  });
  return [...new Set([...ofRuns, ...(target ? [] : value)])];
}

interface ChipProps {
  folder: string;
  /** Whether another has the same name. */
  isAmbiguous: boolean;
  isChosen: boolean;
  onChoose(folder: string): void;
}

function Chip({ folder, isAmbiguous, isChosen, onChoose }: ChipProps): ReactNode {
  const path = useShortFolder(folder);
  return (
    <button
      type="button"
      title={path}
      aria-pressed={isChosen}
      className="h-6 min-w-0 truncate rounded-full border border-edge px-2.5 text-xs hover:border-muted aria-pressed:border-ink aria-pressed:bg-raised"
      onClick={() => onChoose(folder)}
    >
      {isAmbiguous ? folder.split(/[\\/]/).slice(-2).join('/') : folderName(folder)}
    </button>
  );
}

export function ProjectField({ target, folder }: { target: string | undefined; folder: string }): ReactNode {
  const recent = useRecentProjects(target);
  const inSettings = useHost(({ settings }) => (target ? undefined : settings?.values.projects));
  // Offered but never filled in, since an entry may stand for a whole folder of projects.
  const known = [...new Set([...recent, ...Object.keys(inSettings ?? {}).map((name) => expandHome(name))])];
  const offered = known.slice(0, OFFERED);
  const [latest] = recent;
  const cwd = expandHome(folder, target);
  // Only until there has been a folder: one that the person has cleared stays clear.
  const hasHadFolder = useRef(false);
  useEffect(() => {
    if (folder !== '') hasHadFolder.current = true;
    else if (latest && !hasHadFolder.current) setFolderOn(target, latest);
  }, [folder, latest, target]);

  function choose(chosen: string): void {
    setFolderOn(target, chosen);
    focusPrompt();
  }

  return (
    <div className="space-y-1.5">
      <div className="flex gap-3">
        <FolderField target={target} value={folder} more={known} onChange={(typed) => setFolderOn(target, typed)} />
        <div className="w-40 empty:hidden">
          <MachineSelect pools value={target} onChange={(name) => useForm.setState({ target: name, ...PER_CLI })} />
        </div>
      </div>
      {/* Its height is kept, since History may answer late. */}
      <fieldset aria-label="Recent projects" className="flex h-6 min-w-0 gap-1.5">
        {offered.length === 0 && (
          <p className="text-xs text-muted">Projects that you have worked in are offered here.</p>
        )}
        {offered.map((each) => (
          <Chip
            key={each}
            folder={each}
            isAmbiguous={offered.some((other) => other !== each && folderName(other) === folderName(each))}
            isChosen={each === cwd}
            onChoose={choose}
          />
        ))}
      </fieldset>
      <TrustOffer place={{ cwd, target }} />
    </div>
  );
}
