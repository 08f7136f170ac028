import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { ENTRY, errorAt, type Format, isTable, lineEndOf, splice, type Table, withValue } from './format.ts';

// jsonc-parser's own `modify` reformats neighbouring entries and drops the comments next to one that it removes.

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return root;
  const reason = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw errorAt(text, first.offset, reason.toLowerCase());
}

const endOf = (node: Node): number => node.offset + node.length;

/** Of two equal keys the last counts, as it does for the clients. */
function child(object: Node | undefined, key: string): Node | undefined {
  return object?.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

/** The offset of the comma that follows a property, if one does. */
function commaAfter(text: string, property: Node): number | undefined {
  const gap = /^(?:\s|\/\/[^\r\n]*(?![^\r\n])|\/\*(?:(?!\*\/)[\s\S])*\*\/)*,/.exec(text.slice(endOf(property)));
  return gap ? endOf(property) + gap[0].length - 1 : undefined;
}

function indentAt(text: string, offset: number): string {
  const lineStart = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart, offset))?.[0] ?? '';
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineEndOf(text) + indent);
}

/** Without a `key`, it appends to an array. */
function addProperty(text: string, object: Node, key: string | undefined, value: unknown): string {
  const close = endOf(object) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const last = object.children?.at(-1);
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const closesOnOwnLine = /[\r\n]/.test(text.slice(at, close));
  const outer = indentAt(text, object.offset);
  const lastIndent = last ? indentAt(text, last.offset) : outer;
  const indent = lastIndent === outer ? outer + indentUnit(text) : lastIndent;

  const name = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const onOwnLine = `${lineEndOf(text)}${indent}${name}${render(text, value, indent)}`;
  if (!last) return splice(text, at, at, closesOnOwnLine ? onOwnLine : onOwnLine + lineEndOf(text) + outer);

  const property = closesOnOwnLine ? onOwnLine : ` ${name}${JSON.stringify(value)}`;
  if (hasTrailingComma) return splice(text, at, at, `${property},`);
  return splice(splice(text, at, at, property), endOf(last), endOf(last), ',');
}

function removeProperty(text: string, property: Node): string {
  const siblings = property.parent?.children ?? [];
  const ownComma = commaAfter(text, property);
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  const before = rest.slice(0, property.offset);
  const after = rest.slice(endOf(property));

  // The line break before the property has to stay when something else is on its last line.
  const sharesLine = /[\r\n][ \t]*$/.test(before) && !/^[ \t]*[\r\n]/.test(after);
  const removed = sharesLine ? before + after.replace(/^[ \t]+/, '') : before.trimEnd() + after;

  const previous = siblings[siblings.indexOf(property) - 1];
  const spareComma = previous && ownComma === undefined ? commaAfter(text, previous) : undefined;
  return spareComma === undefined ? removed : splice(removed, spareComma, spareComma + 1);
}

function parse(text: string, section: string): Table {
  const root = treeOf(text);
  const expectObject = (node: Node | undefined, name: string): void => {
    if (node && node.type !== 'object') throw errorAt(text, node.offset, `${name} must be an object`);
  };
  expectObject(root, 'the content');
  expectObject(child(root, section), `"${section}"`);
  expectObject(child(child(root, section), ENTRY), `"${ENTRY}"`);
  return root ? getNodeValue(root) : {};
}

function set(text: string, path: string[], value: unknown): string {
  let node = treeOf(text);
  if (!node) {
    const gap = /[^\r\n]$/.test(text) ? lineEndOf(text) : '';
    return text + gap + render(text, withValue({}, path, value), '') + lineEndOf(text);
  }
  let depth = 0;
  for (const key of path) {
    if (node.type !== 'object') break;
    depth += 1;
    const next = child(node, key);
    if (!next) return addProperty(text, node, key, withValue({}, path.slice(depth), value));
    node = next;
  }
  const replacement = withValue({}, path.slice(depth), value);
  return splice(text, node.offset, endOf(node), render(text, replacement, indentAt(text, node.offset)));
}

function removeEntry(text: string, section: string, prune: boolean): string {
  const servers = child(treeOf(text), section);
  const property = child(servers, ENTRY)?.parent;
  if (property) return removeEntry(removeProperty(text, property), section, prune);
  if (!servers?.parent || !/^\{\s*\}$/.test(text.slice(servers.offset, endOf(servers)))) return text;
  return prune ? removeProperty(text, servers.parent) : splice(text, servers.offset, endOf(servers), '{}');
}

/**
 * Turns the value at `path` from `before` into `after`, touching only the members that differ. `before` may hold
 * defaults that the text leaves out, and they stay out.
 */
export function changeValue(text: string, path: string[], before: unknown, after: unknown): string {
  if (isDeepStrictEqual(before, after)) return text;
  const nodeIn = (source: string): Node | undefined => path.reduce(child, treeOf(source));
  const node = nodeIn(text);
  if (after === undefined) return node?.parent ? removeProperty(text, node.parent) : text;
  if (node?.type === 'object' && isTable(before) && isTable(after)) {
    const [old, wanted] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
    return [...new Set([...old.keys(), ...wanted.keys()])].reduce(
      (result, key) => changeValue(result, [...path, key], old.get(key), wanted.get(key)),
      text,
    );
  }
  if (node?.type !== 'array' || !Array.isArray(after)) return set(text, path, after);

  // Drops each item that is out of place, then appends what is missing.
  let result = text;
  let kept = 0;
  for (const { value } of node.children ?? []) {
    const item = nodeIn(result)?.children?.[kept];
    if (value !== undefined && value === after[kept]) kept += 1;
    else if (item) result = removeProperty(result, item);
  }
  for (const item of after.slice(kept)) result = addProperty(result, nodeIn(result) ?? node, undefined, item);
  return result;
}

/** Adds to the list at `path`, which is made if it is missing. */
export function appendItem(text: string, path: string[], value: unknown): string {
  const list = path.reduce(child, treeOf(text));
  return list?.type === 'array' ? addProperty(text, list, undefined, value) : set(text, path, [value]);
}

/** Removes a member of an object, or an item of a list. */
export function removeAt(text: string, path: (string | number)[]): string {
  const node = path.reduce(
    (parent, step) => (typeof step === 'number' ? parent?.children?.[step] : child(parent, step)),
    treeOf(text),
  );
  return node ? removeProperty(text, node.parent?.type === 'property' ? node.parent : node) : text;
}

function showEntry(entry: Table): string {
  return `"${ENTRY}": ${JSON.stringify(entry, null, 2)}\n`;
}

/** JSON with comments and trailing commas. */
export const jsonFormat: Format = { parse, set, removeEntry, showEntry };
