import type { ApprovalRequest } from '../../../shared/approval.ts';
import type { HandlersOf } from '../../callers/handlers.ts';
import { realFolderOn } from '../../machines/machine.ts';
import type { Machines } from '../../machines/machines.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Inbox } from '../inbox.ts';
import type { RuleService } from './service.ts';

export function ruleHandlers(rules: RuleService, inbox: Inbox, machines: Machines): HandlersOf<'rules'> {
  function thenAnswerCards<T>(result: T): T {
    inbox.applyRules();
    return result;
  }

  return {
    'rules.list': () => rules.list(),
    'rules.save': ({ id, draft }) => thenAnswerCards(rules.save(draft, id)),
    'rules.revoke': ({ id }) => rules.revoke(id),
    'rules.setStarterSet': ({ on }) => thenAnswerCards(rules.setStarterSet(on)),
    'rules.offers': ({ approvalId }) =>
      inbox.pending.filter(({ id }) => id === approvalId).flatMap((it) => rules.offers(it)),
    'rules.allowAlways'({ approvalId, draft: given }, caller) {
      // The card's project is on the machine that asks.
      const target = inbox.pending.find(({ id }) => id === approvalId)?.target;
      const draft = target && given.scope.kind === 'project' ? { ...given, scope: { ...given.scope, target } } : given;
      if (draft.effect !== 'allow') throw new Error('"Always allow" takes an allow rule.');
      rules.check(draft);
      inbox.decide(approvalId, { verdict: 'allow' }, caller);
      return thenAnswerCards(rules.save(draft));
    },
    async 'rules.try'({ kind, text, cwd: given, target, runId = 0 }) {
      const cwd = await realFolderOn(await machines.get(target), given, 'The folder');
      const { isAbsolute, sep } = pathStyle(cwd);
      // Not `join`, which would resolve ".." before links.
      const path = isAbsolute(text) ? text : cwd + sep + text;
      const request: ApprovalRequest =
        kind === 'command'
          ? { kind, command: text, cwd, outsideSandbox: false, editable: false }
          : { kind, changes: [{ path, kind: 'update', diff: '' }] };
      return rules.match({ runId, cwd, target, request });
    },
  };
}
