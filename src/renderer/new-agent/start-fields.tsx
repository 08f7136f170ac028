import { type ReactNode, useId } from 'react';
import { create } from 'zustand';
import { countFiles } from '../../shared/changes.ts';
import type { RunRequest } from '../../shared/run.ts';
import { revealHidden } from '../../shared/text.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { ProposalCard, useReadiness } from '../scripts/proposal.tsx';
import { Choice } from '../ui/field.tsx';
import { dotted } from '../ui/format.ts';
import { Revealed } from '../ui/revealed.tsx';

export interface Place {
  cwd: string;
  target: string | undefined;
}

interface StartChoices {
  /** The folder for which `base` and `uncommitted` were chosen. */
  cwd: string;
  /** Empty for the commit that is checked out. */
  base: string;
  uncommitted: boolean;
  check: boolean;
}

const FROM_HEAD = { base: '', uncommitted: false };
const useChoices = create<StartChoices>(() => ({ cwd: '', ...FROM_HEAD, check: true }));

function startIn(cwd: string, choices: StartChoices): Pick<StartChoices, 'base' | 'uncommitted'> {
  return choices.cwd === cwd ? choices : FROM_HEAD;
}

/** The part of a request that these fields make. */
export async function chosenStart(
  { cwd, target }: Place,
  isIsolated: boolean,
): Promise<Pick<RunRequest, 'base' | 'uncommitted' | 'check'>> {
  const choices = useChoices.getState();
  const { base, uncommitted } = isIsolated ? startIn(cwd, choices) : FROM_HEAD;
  // A folder that cannot be read is refused by the request itself.
  const readiness = await call('scripts.get', { cwd, target }).catch(() => null);
  return {
    base: base.trim() || undefined,
    uncommitted: (uncommitted && !base.trim()) || undefined,
    check: (choices.check && readiness?.scripts.check !== undefined) || undefined,
  };
}

/** What `ScriptFields` would show, in a few words. */
export function useScriptsSummary({ cwd, target }: Place, isIsolated: boolean): string {
  const { value } = useReadiness(cwd, target);
  const check = useChoices((choices) => choices.check) && value?.scripts.check;
  return dotted(
    check && `checked with ${revealHidden(check.command)}`,
    value?.proposal?.source === 'belay.json' && 'belay.json is not accepted yet',
    isIsolated && value?.proposal?.source === 'files' && 'the proposed commands are not accepted yet',
  );
}

/** What a worktree starts from. */
export function BaseFields({ cwd, target }: Place): ReactNode {
  const { base, uncommitted } = startIn(cwd, useChoices());
  const { value, error } = useFetched({ cwd, target }, (place) => call('worktrees.preview', place), { onReturn: true });
  const { value: branches = [] } = useFetched({ cwd, target }, (place) => call('scripts.branches', place));
  const listId = useId();
  const choose = (fields: Partial<StartChoices>): void => useChoices.setState({ cwd, base, uncommitted, ...fields });
  if (error) return <p className="text-xs text-bad wrap-anywhere">{error}</p>;
  const isBrought = uncommitted && !base.trim();
  return (
    <>
      <label className="flex items-center gap-2">
        <span className="shrink-0 text-muted">Start from</span>
        <input
          className="field"
          list={listId}
          spellCheck={false}
          placeholder="The last commit of your checkout"
          value={base}
          onChange={(event) => choose({ base: event.target.value })}
        />
      </label>
      <datalist id={listId}>
        {branches.map((branch) => (
          <option key={branch} value={branch} />
        ))}
      </datalist>
      {Boolean(value?.uncommitted) && (
        <div className="rounded-md bg-ask-wash px-2.5 py-1.5 text-xs">
          <p className="text-ask">
            Your uncommitted changes to {countFiles(value?.uncommitted ?? 0)}{' '}
            {isBrought ? "become the first commit of the worktree's branch." : 'will not be carried over.'}
          </p>
          <Choice
            type="checkbox"
            checked={isBrought}
            disabled={base.trim() !== ''}
            onChange={(on) => choose({ uncommitted: on })}
          >
            Bring them along
          </Choice>
        </div>
      )}
    </>
  );
}

/** The project's check, and what there is to accept for it. */
export function ScriptFields({ cwd, target, isIsolated }: Place & { isIsolated: boolean }): ReactNode {
  const { value, reload } = useReadiness(cwd, target);
  const check = useChoices((choices) => choices.check);
  if (!value) return null;
  const { scripts, proposal, problem } = value;
  return (
    <>
      {problem && <p className="text-xs text-bad wrap-anywhere">{problem}</p>}
      {proposal && (isIsolated || proposal.source === 'belay.json') && (
        <ProposalCard cwd={cwd} target={target} proposal={proposal} onAccepted={reload} />
      )}
      {scripts.check && (
        <Choice
          type="checkbox"
          checked={check}
          hint="A failure goes back to the agent."
          onChange={(on) => useChoices.setState({ check: on })}
        >
          Check the result with{' '}
          <code className="font-mono text-xs">
            <Revealed text={scripts.check.command} />
          </code>
        </Choice>
      )}
    </>
  );
}
