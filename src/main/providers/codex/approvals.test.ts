import { expect, test } from 'vitest';
import { toPrompt } from './approvals.ts';

const prompt = (method: string, params: object) =>
  toPrompt(method, { itemId: 'i', ...params }, { cwd: '/p', tools: [] });
const COMMAND = 'item/commandExecution/requestApproval';

test('a request that cannot be shown whole is not shown', () => {
  expect(() => prompt('item/tool/call', {})).toThrow('does not know');
  expect(() => prompt(COMMAND, {})).toThrow('which command');
  expect(() => prompt('item/fileChange/requestApproval', {})).toThrow('what the edit changes');
});

test('only a plain command may be answered by a rule', () => {
  const personOnly = (params: object) => prompt(COMMAND, { command: 'ls', ...params }).request.personOnly;
  expect(personOnly({})).toBe(false);
  expect(personOnly({ kind: 'humanCommand' })).toBe(true);
  expect(personOnly({ kind: 'writeStdin' })).toBe(true);
  expect(personOnly({ networkApprovalContext: { host: 'example.com' } })).toBe(true);
  expect(personOnly({ additionalPermissions: { network: { enabled: true } } })).toBe(true);
});

test('permissions are granted for one turn, or not at all', () => {
  const permissions = { network: { enabled: true } };
  const { reply, acts } = prompt('item/permissions/requestApproval', { permissions });
  expect(acts).toBe(true);
  expect(reply({ verdict: 'allow' })).toEqual({ permissions, scope: 'turn' });
  expect(reply({ verdict: 'deny' })).toEqual({ permissions: {}, scope: 'turn' });
});

test('the answers to a form take its types, and must fit it', () => {
  const properties = {
    size: { type: 'number' },
    gloss: { type: 'boolean' },
    rooms: { type: 'array', items: { anyOf: [{ const: 'k', title: 'Kitchen' }] } },
    note: { type: 'string' },
  };
  const requestedSchema = { properties, required: ['size'] };
  const { reply } = prompt('mcpServer/elicitation/request', { serverName: 's', message: 'Paint?', requestedSchema });
  const answer = (answers: Record<string, string[]>) => reply({ verdict: 'allow', answers });
  expect(answer({ size: ['2.5'], gloss: ['No'], rooms: ['Kitchen'], note: [''] })).toEqual({
    action: 'accept',
    content: { size: 2.5, gloss: false, rooms: ['k'] },
    _meta: null,
  });
  expect(() => answer({ size: ['big'] })).toThrow('does not fit');
  expect(() => answer({})).toThrow('needs an answer for "size"');
});
