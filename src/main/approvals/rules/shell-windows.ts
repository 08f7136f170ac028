const POWERSHELL = String.raw`(?:C:\\+Windows\\+System32\\+WindowsPowerShell\\+v1\.0\\+)?powershell|(?:C:\\+Program Files\\+PowerShell\\+7\\+)?pwsh`;
const CMD = String.raw`(?:C:\\+Windows\\+System32\\+)?cmd`;
const WRAPPERS = [
  wrapper(POWERSHELL, '(?: -NoProfile| -NoLogo| -NonInteractive)* -c(?:ommand)?'),
  wrapper(CMD, '(?: /d| /s)* /c'),
];
// A backslash at the end of a word would escape the space or the quote after it.
const WORD = /[\w./:=+\\-]+(?<!\\)|"[\w./:=+\\ -]+(?<!\\)"/g;

function wrapper(program: string, options: string): RegExp {
  return new RegExp(`^(["']?)(?:${program})(?:\\.exe)?\\1${options} (["']?)(.+)\\2$`, 'i');
}

/** Whether it hands its text to another shell. */
export function isWrapped(source: string): boolean {
  return WRAPPERS.some((pattern) => pattern.test(source.trim()));
}

/** A command for an unknown shell may go to PowerShell, cmd or Git Bash, so it counts only if it is mere words to all three. */
export function windowsWords(source: string): { text: string; words: string[] } | null {
  const text = WRAPPERS.map((pattern) => pattern.exec(source)?.[3]).find(Boolean) ?? source;
  const words = text.match(WORD);
  if (!words || words.join(' ') !== text.replace(/ +/g, ' ') || /[="]/.test(words[0])) return null;
  return { text, words: words.map((word) => word.replaceAll('"', '')) };
}
