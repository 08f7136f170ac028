import { parse } from 'yaml';

/** Splits Markdown into its YAML header, which may be absent, and the rest. Throws on bad YAML. */
export function parseFrontMatter(text: string): { header: unknown; body: string } {
  const clean = text.replaceAll('\r\n', '\n').trim();
  if (!/^--- *\n/.test(clean)) return { header: {}, body: clean };
  const [, header = '', body] = /^--- *\n(?:([\s\S]*?)\n)??--- *(?:\n|$)([\s\S]*)/.exec(clean) ?? [];
  if (body === undefined) throw new Error('it has no closing "---" line');
  return { header: parse(header) ?? {}, body: body.trim() };
}
