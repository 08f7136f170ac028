import { parse } from 'yaml';

/** Splits Markdown into its YAML header, which may be absent, and the rest. Throws on bad YAML. */
export function parseFrontMatter(text: string): { header: unknown; body: string } {
  const clean = text.replaceAll('\r\n', '\n').trim();
  const [, header = '', body = clean] = /^--- *\n(?:([\s\S]*?)\n)?--- *(?:\n|$)([\s\S]*)/.exec(clean) ?? [];
  return { header: parse(header) ?? {}, body: body.trim() };
}
