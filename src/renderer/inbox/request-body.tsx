import type { ReactNode } from 'react';
import { describeAccess } from '../../shared/access.ts';
import type { Approval, FileChange } from '../../shared/approval.ts';
import { HIDDEN_CHARACTER } from '../../shared/text.ts';
import { diffLines, relativePath } from '../../shared/transcript/format.ts';
import { editDraft, useDraft } from '../stores/approvals.ts';
import { formatTokens } from '../ui/format.ts';
import { Markdown } from '../ui/markdown.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { QuestionForm } from './question-form.tsx';

const CODE = 'font-mono text-[12px] leading-4.5 whitespace-break-spaces wrap-anywhere';
const SCROLLER = 'max-h-[45vh] overflow-y-auto in-data-wide:max-h-[calc(86vh-17rem)]';
const CHANGE_LABELS = { add: 'new file', update: '', delete: 'deleted' };
const DIFF_COLOURS: Record<string, string> = {
  '+': 'text-good',
  '-': 'text-bad',
  '@': 'text-muted',
  '\\': 'text-muted',
};

function Well({ className = CODE, children }: { className?: string; children: ReactNode }): ReactNode {
  return <div className={`rounded-md bg-well p-2 ${className}`}>{children}</div>;
}

/** For what may run to thousands of lines. A command never gets this: its end must not be out of sight. */
function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <figure tabIndex={0} aria-label={label} className={SCROLLER}>
      {children}
    </figure>
  );
}

function Warning({ children }: { children: ReactNode }): ReactNode {
  return <p className="text-xs text-ask">{children}</p>;
}

/** Neighbouring lines of one sign share an element, which keeps a huge new file cheap to show. */
function diffRuns(change: FileChange): { sign: string; start: number; lines: string[] }[] {
  const runs: ReturnType<typeof diffRuns> = [];
  for (const [start, line] of diffLines(change).entries()) {
    const sign = line.charAt(0);
    if (runs.at(-1)?.sign !== sign) runs.push({ sign, start, lines: [] });
    runs.at(-1)?.lines.push(line.replace(/\r$/, '␍'));
  }
  return runs;
}

interface ChangeProps {
  change: FileChange;
  cwd: string;
  /** Wraps the file's name. */
  link?(name: ReactNode): ReactNode;
}

export function Change({ change, cwd, link = (name) => name }: ChangeProps): ReactNode {
  const path = [change.path, change.movedTo].flatMap((each) => (each ? relativePath(each, cwd) : [])).join(' → ');
  return (
    <Well>
      <p className="mb-0.5">
        {link(<Revealed text={path} />)}{' '}
        <span className="font-sans text-xs text-muted">{CHANGE_LABELS[change.kind]}</span>
      </p>
      <Scroller label={`Changes to ${path}`}>
        {diffRuns(change).map(({ sign, start, lines }) => (
          <div key={start} className={DIFF_COLOURS[sign]}>
            <Revealed text={lines.join('\n')} />
          </div>
        ))}
      </Scroller>
    </Well>
  );
}

function Command({ id, command }: { id: number; command: string }): ReactNode {
  const edited = useDraft(id).command;
  const shown = edited ?? command;
  const hasHidden = shown.search(HIDDEN_CHARACTER) >= 0;
  return (
    <>
      {edited !== undefined && (
        <textarea
          // biome-ignore lint/a11y/noAutofocus: it appears only on the person's own click
          autoFocus
          aria-label="Command"
          spellCheck={false}
          className={`field block field-sizing-content resize-none ${CODE}`}
          value={edited}
          onChange={({ target }) => editDraft(id, { command: target.value })}
        />
      )}
      {(edited === undefined || hasHidden) && (
        <Well>
          <Revealed text={shown} />
        </Well>
      )}
      {hasHidden && <Warning>Hidden characters are marked.</Warning>}
    </>
  );
}

/** The whole of what is asked, never a summary. */
export function RequestBody({ approval }: { approval: Approval }): ReactNode {
  const { id, request, cwd } = approval;
  switch (request.kind) {
    case 'command':
      return (
        <>
          <Command id={id} command={request.command} />
          {request.outsideSandbox && <Warning>Runs outside the sandbox if you allow it.</Warning>}
        </>
      );
    case 'edit':
      return request.changes.map((change) => <Change key={change.path} change={change} cwd={cwd} />);
    case 'tool':
      return (
        <Well>
          <Revealed text={`${request.tool}\n${request.input}`} />
        </Well>
      );
    case 'host':
      return (
        <>
          <Well>
            <Revealed text={request.host} />
          </Well>
          <Warning>A command waits for this. If you allow it, the run can send that host whatever it can read.</Warning>
        </>
      );
    case 'question':
      return <QuestionForm id={id} questions={request.questions} />;
    case 'plan':
      return (
        <Well className="">
          <Scroller label="Plan">
            <Markdown text={request.plan} />
          </Scroller>
        </Well>
      );
    case 'budget':
      return (
        <p>
          Run #{request.ownerId} and the agents under it have used {formatTokens(request.spent)}, and their budget is{' '}
          {formatTokens(request.limit)}. Allowing gives them {formatTokens(request.more)} more; denying stops them all.
        </p>
      );
    case 'access':
      return (
        <>
          <Warning>
            Wants “{describeAccess(request.access)}”. Its limit is “{describeAccess(request.ceiling)}”.
          </Warning>
          <Well>
            <Scroller label="Prompt">
              <Revealed text={request.prompt} />
            </Scroller>
          </Well>
        </>
      );
  }
}
