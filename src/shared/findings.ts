import { parseHunks } from './diff-lines.ts';

/** One point of a reviewer's answer. */
export interface Finding {
  /** From the top of the repository if the diff has the file, and otherwise as the reviewer wrote it. */
  path: string;
  line: number;
  /** What that line said in the diff under review, if the diff has it. */
  quote?: string;
  text: string;
}

export const DEFAULT_REVIEW_PROMPT = 'Review these changes for faults.';

export const FINDINGS_FORMAT = `Report each finding as a list item that starts with its place, and say what is wrong and how to put it right:

- path/from/the/repository/top.ext:LINE: the finding

LINE is the number in the file after the change. If you find nothing, say so and list nothing.`;

/** Models dress a place up in many ways: numbered, under a heading, with a severity, bold, as code or as a link. */
const LEAD = /^\s{0,3}(?:[-*+•]\s+|#{1,6}\s+)?[*_]{0,2}(?:\d+[.)]\s+)?[*_]{0,2}(\[\w{1,12}\](?!\())?[*_\s`[]{0,6}/;
const PLACE =
  /^((?:[A-Za-z]:)?[^:`*\n]{1,400}?)`?(?::L?|#L|,? \(?lines? )(\d+)(?:[-–:]L?\d+)?\)?`?(?:\]\([^)]*\))?[*_`]*\s*(?:[:—–]|- )?[*_]*\s*/;

/** The text of each line by its path and new number. Of several turns, the last counts. */
function linesOf(patch: string): Map<string, Map<number | undefined, string>> {
  const files = new Map<string, Map<number | undefined, string>>();
  for (const section of patch.split(/^diff --git /m).slice(1)) {
    const head = section.split('\n@@', 1)[0] ?? '';
    const path = (/^\+\+\+ b\/(.*)/m.exec(head) ?? / b\/(.*)/.exec(head))?.[1] ?? '';
    const lines = parseHunks(section).flatMap((hunk) => hunk.lines);
    files.set(path, new Map([...(files.get(path) ?? []), ...lines.map(({ after, text }) => [after, text] as const)]));
  }
  return files;
}

/** A reviewer may give a path whole, from its own folder, or only by its name. */
function resolvePath(given: string, paths: string[]): string | undefined {
  const path = given.replaceAll('\\', '/').replace(/^\.\//, '');
  const [longest] = paths.filter((each) => `/${path}`.endsWith(`/${each}`)).sort((a, b) => b.length - a.length);
  const shortened = paths.filter((each) => each.endsWith(`/${path}`));
  return longest ?? (shortened.length === 1 ? shortened[0] : undefined);
}

/** Reads the findings out of an answer. `patch` is a text that holds the diff that was reviewed. */
export function parseFindings(answer: string, patch: string): Finding[] {
  const files = linesOf(patch);
  const findings: Finding[] = [];
  let open: Finding | undefined;
  let [isInCode, afterBlank] = [false, false];
  for (const line of answer.split(/\r?\n/)) {
    const [lead = '', severity] = LEAD.exec(line) ?? [];
    const [place, given = '', number] = (isInCode ? null : PLACE.exec(line.slice(lead.length))) ?? [];
    const known = place && resolvePath(given, [...files.keys()]);
    const isFence = /^\s*```/.test(line);
    if (place && (known || /^\S+\.[A-Za-z]\w*$/.test(given))) {
      const text = [severity, line.slice(lead.length + place.length)].filter(Boolean).join(' ');
      const path = known || given;
      open = { path, line: Number(number), quote: files.get(path)?.get(Number(number)), text };
      findings.push(open);
    } else if (open?.text.trim() && afterBlank && /^\S/.test(line) && !isInCode && !isFence) open = undefined;
    else if (open) open.text += `\n${line.replace(/^ {2,3}/, '')}`;
    if (isFence) isInCode = !isInCode;
    afterBlank = line.trim() === '';
  }
  return findings.map((finding) => ({ ...finding, text: finding.text.trim() }));
}
