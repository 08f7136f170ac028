// biome-ignore lint/suspicious/noControlCharactersInRegex: matching them is the point
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,8}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: matching them is the point
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Leaves text, tabs and line feeds, so that an agent's words cannot drive a terminal or reorder a line. */
export function stripControls(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(CONTROL, '');
}

/** Cuts to `max` UTF-16 units, never inside a surrogate pair. */
export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function oneLine(text: string, max: number): string {
  return clip(
    stripControls(text.slice(0, max * 20))
      .replace(/\s+/g, ' ')
      .trim(),
    max,
  );
}

/** Characters that a person cannot see, or that change the direction of what follows. */
export const HIDDEN_CHARACTER = /((?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/gu;

export function codePointLabel(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** For text that a person must judge: nothing is dropped, and nothing is hidden. */
export function revealHidden(text: string): string {
  return text.replace(HIDDEN_CHARACTER, (character) => `⟨${codePointLabel(character)}⟩`);
}

/** Linux notification servers read the body as markup, with links and images. */
export function plainBody(body: string, platform: string): string {
  return platform === 'linux' ? body.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;') : body;
}

/** A Markdown code block, with a fence that nothing in the text can close. */
export function fenced(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
