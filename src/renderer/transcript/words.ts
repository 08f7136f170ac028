/** Matches any of the words, whatever their case. */
export function wordsPattern(words: string[]): RegExp | undefined {
  const sought = words.filter((word) => word.trim() !== '').sort((a, b) => b.length - a.length);
  return sought.length === 0 ? undefined : new RegExp(sought.map(RegExp.escape).join('|'), 'giu');
}

/** Paints the matches without touching the elements, which belong to React. Returns the way to undo it. */
export function paintMatches(element: HTMLElement, pattern: RegExp): { first?: Range; clear(): void } {
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { index, 0: match } of (node.nodeValue ?? '').matchAll(pattern).take(500)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + match.length);
      ranges.push(range);
    }
  }
  const highlight = CSS.highlights.get('found') ?? new Highlight();
  CSS.highlights.set('found', highlight);
  for (const range of ranges) highlight.add(range);
  return {
    first: ranges[0],
    clear() {
      for (const range of ranges) highlight.delete(range);
    },
  };
}

/** Centres a match in each box that scrolls around it, where it is out of sight. */
export function revealMatch(range: Range): void {
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    if (getComputedStyle(box).overflowY !== 'auto') continue;
    const [match, frame] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    if (match.top < frame.top || match.bottom > frame.bottom) box.scrollTop += match.top - frame.top - frame.height / 2;
  }
}
