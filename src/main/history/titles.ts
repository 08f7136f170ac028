export const TITLE_CHARS = 120;
