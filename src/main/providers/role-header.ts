const FIELDS = 'A role has the fields "description" and "sandbox".';
const SANDBOXES = new Map<string, RoleHeader['sandbox']>([
  ['readonly', 'read-only'],
  ['none', 'read-only'],
  ['workspacewrite', 'workspace-write'],
]);
/** Names with which other tools limit an agent. */
const LIMITING_NAME = /sandbox|readonly|permission|approval|^access|tools$/;
const STRAY_LINE = /^\s*sandbox\s*[:=]\s*["']?read.?only["']?\s*$/im;
const STRAY_LINE_WITHIN = 500;

export interface RoleHeader {
  description: string;
  sandbox?: 'read-only' | 'workspace-write';
  /** Fields that have no effect in Belay, as they are written. */
  ignored: string[];
}

/** Case and punctuation do not count: `Read_Only` is `read-only`. */
function letters(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** Throws for anything that seems meant to limit the role and would not, since the role would then be free to write. */
export function readRoleHeader(header: unknown, body: string): RoleHeader {
  if (typeof header !== 'object' || header === null || Array.isArray(header)) {
    throw new Error('write each field as "name: value", with a space after the colon.');
  }
  const role: RoleHeader = { description: '', ignored: [] };
  for (const [key, value] of Object.entries(header)) {
    const name = letters(key);
    if (name === 'description') role.description = descriptionOf(value);
    else if (name === 'sandbox') {
      if (role.sandbox) throw new Error('it gives "sandbox" twice.');
      role.sandbox = sandboxOf(value);
    } else if (LIMITING_NAME.test(name) || saysReadOnly(value)) {
      throw new Error(`Belay would not enforce "${key}". Use "sandbox: read-only", or remove it. ${FIELDS}`);
    } else if (name !== 'name') role.ignored.push(key);
  }
  if (!role.sandbox && STRAY_LINE.test(body.slice(0, STRAY_LINE_WITHIN))) {
    throw new Error('its "sandbox" line is outside the header, which is between two "---" lines at the very top.');
  }
  return role;
}

/** Finds the value of a misspelt or nested `sandbox`. */
function saysReadOnly(value: unknown): boolean {
  if (typeof value === 'string') return letters(value) === 'readonly';
  return typeof value === 'object' && value !== null && Object.values(value).some(saysReadOnly);
}

function descriptionOf(value: unknown): string {
  if (typeof value === 'object' && value !== null) throw new Error('"description" must be text. Put it in quotes.');
  return String(value ?? '');
}

function sandboxOf(value: unknown): RoleHeader['sandbox'] {
  const sandbox = SANDBOXES.get(typeof value === 'string' ? letters(value) : '');
  if (sandbox) return sandbox;
  throw new Error(`"sandbox" is ${JSON.stringify(value)}. Use read-only or workspace-write.`);
}
