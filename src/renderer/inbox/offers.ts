import { useEffect } from 'react';
import type { Approval } from '../../shared/approval.ts';
import { projectFolder } from '../../shared/changes.ts';
import type { Offer, RuleMatch, RuleScope } from '../../shared/rule.ts';
import { call } from '../host/connection.ts';
import { useRules } from '../rules/store.ts';
import { editDraft, useDraft } from '../stores/approvals.ts';
import { attempt } from '../ui/toasts.tsx';

/** The narrowest first. A rule would allow the command as it was asked, so none is offered while it is being edited. */
export function useOffers({ id }: Approval): Offer[] {
  const { offers = [], command } = useDraft(id);
  // A new rule may cover a part of this request.
  const newestRule = useRules(({ list }) => list?.rules[0]?.id);
  useEffect(
    () => attempt(call('rules.offers', { approvalId: id }).then((offers) => editDraft(id, { offers }))),
    [id, newestRule],
  );
  return command === undefined ? offers : [];
}

export function projectScope(approval: Approval): RuleScope {
  return { kind: 'project', folder: projectFolder(approval) };
}

/** Saves an offer for the card's project, for good. */
export async function allowInProject(approval: Approval, offer: Offer): Promise<void> {
  editDraft(approval.id, { sending: true });
  await call('rules.allowAlways', {
    approvalId: approval.id,
    offer,
    scope: projectScope(approval),
    expiresAt: null,
  }).finally(() => editDraft(approval.id, { sending: false }));
}

/** For a button, such as `npm test, git commit`. */
export function shortName(offer: Offer): string {
  const [only] = offer;
  return offer.length === 1 && only?.kind === 'exact' ? 'this command' : offer.map(nameOf).join(', ');
}

function nameOf(match: RuleMatch): string {
  switch (match.kind) {
    case 'prefix':
      return match.prefix;
    case 'exact':
      return match.command;
    case 'edits':
      return `edits in ${match.folder.split(/[\\/]/).at(-1)}`;
    case 'mcp':
      return match.tool ?? match.server;
    case 'domain':
      return match.domain;
    case 'host':
      return match.host;
  }
}
