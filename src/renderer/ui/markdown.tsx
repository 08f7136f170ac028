import { type ReactNode, useRef } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { revealHidden } from '../../shared/text.ts';
import { isTangled } from '../../shared/transcript/tangled.ts';
import { CopyButton } from './copy-button.tsx';
import { openLink } from './open-link.ts';

function CodeBlock({ children }: { children?: ReactNode }): ReactNode {
  const block = useRef<HTMLPreElement>(null);
  // Without the last line feed, which would run a command as it is pasted.
  const text = (): string => block.current?.textContent.replace(/\n$/, '') ?? '';
  return (
    <div className="relative">
      <pre ref={block}>{children}</pre>
      <CopyButton label="Copy code" text={text} className="absolute top-1 right-1" />
    </div>
  );
}

export function WebLink({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^https?:\/\//i.test(href)) return children;
  return (
    <button type="button" title={href} className="text-left text-busy underline" onClick={() => openLink(href)}>
      {children}
    </button>
  );
}

export const SAFE_ELEMENTS: Components = {
  pre: CodeBlock,
  a: WebLink,
  img: ({ alt }) => <span className="text-muted">[image{alt && `: ${alt}`}]</span>,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <figure tabIndex={0} aria-label="Table" className="overflow-x-auto wrap-normal">
      <table>{children}</table>
    </figure>
  ),
  input: ({ checked }) => (checked ? '☑' : '☐'),
};

/** For an agent's text: HTML stays text, and nothing is fetched. */
export function Markdown({ text }: { text: string }): ReactNode {
  const shown = revealHidden(text.replaceAll('\r\n', '\n'));
  if (isTangled(shown)) return <p className="whitespace-pre-wrap wrap-anywhere">{shown}</p>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={SAFE_ELEMENTS}>
        {shown}
      </ReactMarkdown>
    </div>
  );
}
