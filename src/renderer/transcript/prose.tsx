import { Component, memo, type ReactNode, useState } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import rehypeHighlight from 'rehype-highlight';
import remarkGfm from 'remark-gfm';
import { clip, stripControls } from '../../shared/text.ts';
import { isTangled } from '../../shared/transcript/tangled.ts';
import { Button } from '../ui/button.tsx';
import { SAFE_ELEMENTS, WebLink } from '../ui/markdown.tsx';
import { FileLink } from './file-link.tsx';
import { guessReference, readReference } from './file-reference.ts';

/** Characters shown unasked, and the most that are read as Markdown. More would stall the scrolling. */
const SHOWN = 20_000;
const PARSED = 60_000;
// Made once, since each one compiles every grammar anew.
const highlight = rehypeHighlight();
const HIGHLIGHT = [() => highlight];
const GFM = [remarkGfm];
/** The default would drop `cart.ts:12` as an unknown protocol. No address here ever becomes an `href` or a `src`. */
const keepUrl = (url: string): string => url;

/** Markdown escapes a link's address as the web does. */
function unescaped(href: string): string {
  try {
    return decodeURI(href);
  } catch {
    return href;
  }
}

const ELEMENTS: Components = {
  ...SAFE_ELEMENTS,
  a({ href = '', children }) {
    const isFile = /^(?![a-z][a-z+.-]*:(?!\d)|#|\/\/)./i.test(href);
    if (!isFile) return <WebLink href={href}>{children}</WebLink>;
    return <FileLink to={readReference(unescaped(href))}>{children}</FileLink>;
  },
  // A block's text ends in a line feed, so it never reads as a path.
  code: ({ className, children }) => (
    <FileLink to={typeof children === 'string' ? guessReference(children) : undefined}>
      <code className={className}>{children}</code>
    </FileLink>
  ),
};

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
      <ReactMarkdown remarkPlugins={GFM} rehypePlugins={HIGHLIGHT} urlTransform={keepUrl} components={ELEMENTS}>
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
