import { parse } from 'yaml';

/** Splits Markdown into its YAML header, which may be absent, and the rest. Throws on bad YAML. */
export function parseFrontMatter(text: string): { header: unknown; body: string } {
  const clean = text.replace(/\r\n?/g, '\n').trim();
  if (!/^---[ \t]*\n/.test(clean)) return { header: {}, body: clean };
  const [, header = '', body] = /^---[ \t]*\n(?:([\s\S]*?)\n)??---[ \t]*(?:\n|$)([\s\S]*)/.exec(clean) ?? [];
  if (body === undefined) throw new Error('it has no closing "---" line');
  return { header: parse(header) ?? {}, body: body.trim() };
}
