import { Unicode11Addon } from '@xterm/addon-unicode11';
import type { IUnicodeVersionProvider, Terminal } from '@xterm/xterm';

/** Flags are left out: each is two of these letters, one cell apiece. */
const WIDE_EMOJI = /^(?!\p{Regional_Indicator})\p{Emoji_Presentation}/u;

/** The addon hands its table only to a terminal, and wrapping text needs that same table. */
function unicode11(): IUnicodeVersionProvider {
  const tables: IUnicodeVersionProvider[] = [];
  const unicode = { register: (table: IUnicodeVersionProvider) => void tables.push(table) };
  new Unicode11Addon().activate({ unicode } as Terminal);
  const [table] = tables;
  if (!table) throw new Error('The Unicode addon registered no width table.');
  return table;
}

const base = unicode11();

/** Unicode 11, and the emoji that came after it. */
export const CELL_WIDTHS: IUnicodeVersionProvider = {
  version: '11+emoji',
  wcwidth: (code) => (code >= 0x1f000 && WIDE_EMOJI.test(String.fromCodePoint(code)) ? 2 : base.wcwidth(code)),
  charProperties: base.charProperties,
};
