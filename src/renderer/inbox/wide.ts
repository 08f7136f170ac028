import { create } from 'zustand';
import type { ApprovalRequest } from '../../shared/approval.ts';

/** What a card's column shows comfortably. */
const SHORT = { lines: 12, characters: 600 };

/** The approval whose card is open across the window. */
export const useWideCard = create<{ id: number | null }>(() => ({ id: null }));

export function openWide(id: number | null): void {
  useWideCard.setState({ id });
}

function bodyOf(request: ApprovalRequest): string {
  if (request.kind === 'edit') return request.changes.map(({ path, diff }) => `${path}\n${diff}`).join('\n');
  if (request.kind === 'plan') return request.plan;
  if (request.kind === 'access') return request.prompt;
  return request.kind === 'tool' ? request.input : '';
}

export function isLong(request: ApprovalRequest): boolean {
  const body = bodyOf(request);
  return body.length > SHORT.characters || body.split('\n').length > SHORT.lines;
}
