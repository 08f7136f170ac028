import type { Command } from 'commander';
import { describeAccess } from '../../shared/access.ts';
import { APPROVAL_HEADINGS, type Approval, type ApprovalRequest } from '../../shared/approval.ts';
import { describeCaller } from '../../shared/caller.ts';
import { describePlace } from '../../shared/target.ts';
import { revealHidden } from '../../shared/text.ts';
import { collect, type JsonOption, print, printJson, wholeNumber } from '../print.ts';
import { withHost } from '../with-host.ts';

export function addApprovalCommands(program: Command): void {
  program
    .command('approvals')
    .description('show the requests that wait for a person')
    .option('--json', 'print JSON')
    .action(async ({ json }: JsonOption) => {
      const approvals = await withHost((call) => call('approvals.pending'));
      if (json) printJson({ approvals });
      else print(approvals.map(describeCard).join('\n\n') || 'Nothing is waiting.');
    });

  program
    .command('approve')
    .description('allow a request once; needs an interactive terminal')
    .argument('<id>', 'from "belay approvals"', wholeNumber)
    .option('-a, --answer <text>', 'the answer to a question; one for each, in order', collect)
    .action((id: number, { answer }: { answer?: string[] }) =>
      withHost(async (call) => {
        const request = (await call('approvals.pending')).find((approval) => approval.id === id)?.request;
        await call('approvals.decide', { id, decision: { verdict: 'allow', answers: answersTo(request, answer) } });
        print(`Approval ${id} allowed.`);
      }),
    );

  program
    .command('deny')
    .description('deny a request; needs an interactive terminal')
    .argument('<id>', 'from "belay approvals"', wholeNumber)
    .option('-m, --message <text>', 'tell the agent why')
    .action(async (id: number, { message }: { message?: string }) => {
      await withHost((call) => call('approvals.decide', { id, decision: { verdict: 'deny', message } }));
      print(`Approval ${id} denied.`);
    });
}

function answersTo(request: ApprovalRequest | undefined, given: string[] = []): Record<string, string[]> | undefined {
  if (request?.kind !== 'question') return undefined;
  const { questions } = request;
  if (given.length !== questions.length) throw new Error(`give --answer once for each question (${questions.length}).`);
  return Object.fromEntries(questions.map(({ id }, index) => [id, given.slice(index, index + 1)]));
}

/** The agent's text is set off by a bar, so that it cannot pass for another card. */
function describeCard({ id, runId, watchedId, provider, subAgent, starter, cwd, target, request }: Approval): string {
  const agent = subAgent ? `${provider}, sub-agent ${JSON.stringify(subAgent)}` : provider;
  const folder = describePlace({ cwd: request.kind === 'command' ? request.cwd : cwd, target });
  const asker = watchedId
    ? `${agent}, in your terminal`
    : `run ${runId}, ${agent}, started by ${describeCaller(starter)}`;
  const heading = `Approval ${id}: ${APPROVAL_HEADINGS[request.kind]} (${asker})`;
  const body = [bodyOf(request), request.reason && `Reason given: ${request.reason}`].filter(Boolean).join('\n');
  const outside =
    request.kind === 'command' && request.outsideSandbox ? '\n  Runs outside the sandbox if you allow it.' : '';
  // On one line, since it may name a file that the agent named.
  const note = request.note ? `\n  ${request.note.replace(/\s+/g, ' ')}` : '';
  return revealHidden(`${heading}\n  in ${JSON.stringify(folder)}\n${body.replace(/^/gm, '  | ')}${outside}${note}`);
}

function bodyOf(request: ApprovalRequest): string {
  switch (request.kind) {
    case 'command':
      return request.command;
    case 'edit':
      return request.changes
        .map(({ kind, path, movedTo, diff }) => `${kind} ${path}${movedTo ? ` -> ${movedTo}` : ''}\n${diff}`)
        .join('\n');
    case 'tool':
      return `${request.tool}\n${request.input}`;
    case 'host':
      return request.host;
    case 'question':
      return request.questions
        .flatMap(({ text, options }) => [text, ...options.map(({ label }) => `- ${label}`)])
        .join('\n');
    case 'plan':
      return request.plan;
    case 'budget':
      return `Run ${request.ownerId} has used ${request.spent} of ${request.limit} tokens. Approve for ${request.more} more, or deny to stop it.`;
    case 'access':
      return `Wants: ${describeAccess(request.access)}. Its ceiling: ${describeAccess(request.ceiling)}.\n${request.prompt}`;
  }
}
