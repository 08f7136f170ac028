import type { ApprovalRequest } from '../../../shared/approval.ts';
import type { RuleDraft, RuleMatch } from '../../../shared/rule.ts';

export type NameMatch = Extract<RuleMatch, { kind: 'mcp' | 'domain' | 'host' }>;

/** The rule that would cover just this use of an MCP tool, a web page or a host. */
export function nameOf(request: ApprovalRequest): NameMatch | undefined {
  if (request.kind === 'host') return { kind: 'host', host: plainHost(request.host) };
  if (request.kind !== 'tool') return undefined;
  if (request.mcp) return { kind: 'mcp', ...request.mcp };
  const url = URL.parse(request.url ?? '');
  return url && /^https?:$/.test(url.protocol) ? { kind: 'domain', domain: plainHost(url.hostname) } : undefined;
}

export function ruleForName<R extends RuleDraft>(rules: R[], request: ApprovalRequest): R | undefined {
  const asked = nameOf(request);
  const matching = asked ? rules.filter(({ match }) => covers(match, asked)) : [];
  return matching.find(({ effect }) => effect === 'deny') ?? matching[0];
}

function covers(match: RuleMatch, asked: NameMatch): boolean {
  if (match.kind === 'host') return asked.kind === 'host' && coversHost(match.host, asked.host);
  if (match.kind === 'domain') return asked.kind === 'domain' && coversHost(match.domain, asked.domain);
  if (match.kind !== 'mcp' || asked.kind !== 'mcp') return false;
  return match.server === asked.server && (match.tool === undefined || match.tool === asked.tool);
}

/** `*.example.com` covers every name under `example.com`, and not that name itself. */
export function coversHost(pattern: string, host: string): boolean {
  const wanted = plainHost(pattern);
  return wanted.startsWith('*.') ? plainHost(host).endsWith(wanted.slice(1)) : plainHost(host) === wanted;
}

function plainHost(host: string): string {
  return host.toLowerCase().replace(/\.$/, '');
}
