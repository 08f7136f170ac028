import type { ApprovalRequest } from '../../../shared/approval.ts';
import type { RuleDraft } from '../../../shared/rule.ts';
import type { HandlersOf } from '../../callers/handlers.ts';
import { realFolderOn } from '../../machines/machine.ts';
import type { Machines } from '../../machines/machines.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Inbox } from '../inbox.ts';
import { type CliSettings, planImport } from './cli-rules.ts';
import type { RuleService } from './service.ts';

interface RuleHandlerParts {
  rules: RuleService;
  inbox: Inbox;
  machines: Machines;
  cliSettings: CliSettings;
}

export function ruleHandlers({ rules, inbox, machines, cliSettings }: RuleHandlerParts): HandlersOf<'rules'> {
  function thenAnswerCards<T>(result: T): T {
    inbox.applyRules();
    return result;
  }

  return {
    'rules.list': () => rules.list(),
    'rules.save': ({ id, draft }) => thenAnswerCards(rules.save(draft, id)),
    'rules.revoke': ({ id }) => rules.revoke(id),
    'rules.importable': async () =>
      (await cliSettings.rules()).flatMap(({ cli, rules: listed }) =>
        planImport(cli, listed, (draft) => rules.has(draft)),
      ),
    'rules.addAll'({ drafts }) {
      for (const draft of drafts) rules.check(draft);
      for (const draft of drafts) if (!rules.has(draft)) rules.save(draft);
      inbox.applyRules();
    },
    'rules.offers': ({ approvalId }) =>
      inbox.pending.filter(({ id }) => id === approvalId).flatMap((it) => rules.offers(it)),
    'rules.allowAlways'({ approvalId, offer, scope: given, expiresAt }, caller) {
      // The card's project is on the machine that asks.
      const target = inbox.pending.find(({ id }) => id === approvalId)?.target;
      const scope = target && given.kind === 'project' ? { ...given, target } : given;
      const drafts = offer.map((match): RuleDraft => ({ effect: 'allow', match, scope, expiresAt }));
      for (const draft of drafts) rules.check(draft);
      inbox.decide(approvalId, { verdict: 'allow' }, caller);
      return thenAnswerCards(drafts.map((draft) => rules.save(draft)));
    },
    async 'rules.try'({ kind, text, cwd: given, target, runId = 0 }) {
      const cwd = await realFolderOn(await machines.get(target), given, 'The folder');
      const { isAbsolute, sep } = pathStyle(cwd);
      // Not `join`, which would resolve ".." before links.
      const path = isAbsolute(text) ? text : cwd + sep + text;
      const request: ApprovalRequest =
        kind === 'command'
          ? {
              kind,
              command: text,
              shell: process.platform === 'win32' && !target ? 'powershell' : 'bash',
              cwd,
              outsideSandbox: false,
              editable: false,
              hiddenByClis: target ? undefined : await cliSettings.hiddenFiles(cwd, runId),
            }
          : { kind, changes: [{ path, kind: 'update', diff: '' }] };
      return rules.try({ runId, cwd, target, addDirs: [], leavesSandbox: false, request });
    },
  };
}
