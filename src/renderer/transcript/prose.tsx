import { memo, type ReactNode, useState } from 'react';
import ReactMarkdown from 'react-markdown';
import rehypeHighlight from 'rehype-highlight';
import remarkGfm from 'remark-gfm';
import { clip, stripControls } from '../../shared/text.ts';
import { Button } from '../ui/button.tsx';
import { SAFE_ELEMENTS } from '../ui/markdown.tsx';

/** Characters. Parsing more, or laying it out, would stall the scrolling. */
const LONG = 20_000;
// Made once, since each one compiles every grammar anew.
const highlight = rehypeHighlight();
const HIGHLIGHT = [() => highlight];
const GFM = [remarkGfm];

interface ProseProps {
  text: string;
  /** For what a person typed, where a line break or a `*` means just that. */
  plain?: boolean;
  /** Shows a long text whole at once. */
  whole?: boolean;
}

/** HTML stays text, and nothing is fetched. */
export const Prose = memo(function Prose({ text, plain, whole }: ProseProps): ReactNode {
  const [asked, setAsked] = useState(false);
  const isLong = text.length > LONG;
  const isCut = isLong && !asked && !whole;
  const shown = stripControls(isCut ? clip(text, LONG) : text);
  return (
    <>
      {plain || isLong ? (
        <p className="whitespace-pre-wrap wrap-anywhere">{shown.trim()}</p>
      ) : (
        <div className="markdown prose">
          <ReactMarkdown remarkPlugins={GFM} rehypePlugins={HIGHLIGHT} components={SAFE_ELEMENTS}>
            {shown}
          </ReactMarkdown>
        </div>
      )}
      {isCut && (
        <Button className="mt-1.5 text-xs" onClick={() => setAsked(true)}>
          Show all {text.length.toLocaleString('en')} characters
        </Button>
      )}
    </>
  );
});
