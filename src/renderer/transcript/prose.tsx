import { Component, memo, type ReactNode, useState } from 'react';
import ReactMarkdown from 'react-markdown';
import rehypeHighlight from 'rehype-highlight';
import remarkGfm from 'remark-gfm';
import { clip, stripControls } from '../../shared/text.ts';
import { isTangled } from '../../shared/transcript/tangled.ts';
import { Button } from '../ui/button.tsx';
import { SAFE_ELEMENTS } from '../ui/markdown.tsx';

/** Characters shown unasked, and the most that are read as Markdown. More would stall the scrolling. */
const SHOWN = 20_000;
const PARSED = 60_000;
// Made once, since each one compiles every grammar anew.
const highlight = rehypeHighlight();
const HIGHLIGHT = [() => highlight];
const GFM = [remarkGfm];

function Plain({ text }: { text: string }): ReactNode {
  return <p className="whitespace-pre-wrap wrap-anywhere">{text.trim()}</p>;
}

/** Deeply nested emphasis can overflow the parser's stack, which must not take the window with it. */
class Rich extends Component<{ text: string }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    return this.state.failed ? <Plain text={this.props.text} /> : <Parsed text={this.props.text} />;
  }
}

const Parsed = memo(function Parsed({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown prose">
      <ReactMarkdown remarkPlugins={GFM} rehypePlugins={HIGHLIGHT} components={SAFE_ELEMENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});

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
  const isCut = text.length > SHOWN && !asked && !whole;
  const shown = stripControls(isCut ? clip(text, SHOWN) : text);
  return (
    <>
      {plain || shown.length > PARSED || isTangled(shown) ? <Plain text={shown} /> : <Rich text={shown} />}
      {isCut && (
        <Button className="mt-1.5 text-xs" onClick={() => setAsked(true)}>
          Show all {text.length.toLocaleString('en')} characters
        </Button>
      )}
    </>
  );
});
