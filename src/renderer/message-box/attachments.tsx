import { FileText, Paperclip, X } from 'lucide-react';
import { type ReactNode, type RefObject, useEffect, useEffectEvent, useRef, useState } from 'react';
import { MAX_ATTACHMENT_BYTES } from '../../shared/message.ts';
import { call } from '../host/connection.ts';
import type { DraftAttachment } from '../stores/message-drafts.ts';
import { IconButton } from '../ui/button.tsx';
import { formatBytes } from '../ui/format.ts';
import { Revealed } from '../ui/revealed.tsx';

/** Reads a file now, since it may change or go before it is sent. Fails with the reason if the provider refuses it. */
export async function readAttachment(file: File, provider: string): Promise<DraftAttachment> {
  const { name, size } = file;
  if (size > MAX_ATTACHMENT_BYTES)
    throw new Error(`${name} is too large (${formatBytes(size)}). Name its path instead.`);
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${name} cannot be read. If it is a folder, name it with @ instead.`);
  });
  const source = { name, base64: new Uint8Array(bytes).toBase64() };
  const { mediaType } = await call('runs.checkAttachment', { provider, attachment: source });
  return { id: crypto.randomUUID(), name, mediaType, source };
}

/** Office programs put a picture of the selection beside its text, which is what was meant. */
export function pastedFiles({ files, types }: DataTransfer): File[] {
  return types.includes('text/plain') && types.includes('text/html') ? [] : [...files];
}

/** Takes files that are dropped anywhere on the pane or form around `box`. Returns whether some are held over it. */
export function useDrop(box: RefObject<HTMLElement | null>, onDrop: (files: File[]) => void): boolean {
  const [isOver, setIsOver] = useState(false);
  const take = useEffectEvent(onDrop);
  useEffect(() => {
    const area = box.current?.closest<HTMLElement>('section, form');
    const listening = new AbortController();
    function onDrag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setIsOver(event.type === 'dragover');
      if (event.type === 'drop') take([...event.dataTransfer.files]);
    }
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      area?.addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, [box]);
  return isOver;
}

export function AttachButton({ onPick }: { onPick(files: File[]): void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={Paperclip} label="Attach images or files" onClick={() => input.current?.click()} />
      <input
        ref={input}
        hidden
        multiple
        type="file"
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          // So that picking the same file again is a change.
          target.value = '';
        }}
      />
    </>
  );
}

function Thumbnail({ attachment: { mediaType, source } }: { attachment: DraftAttachment }): ReactNode {
  if (!mediaType.startsWith('image/') || typeof source === 'string' || !('base64' in source))
    return <FileText size={14} className="ml-1.5 shrink-0 text-muted" />;
  return <img alt="" src={`data:${mediaType};base64,${source.base64}`} className="size-7 shrink-0 object-cover" />;
}

interface AttachedProps {
  list: DraftAttachment[];
  onRemove(attachment: DraftAttachment): void;
}

export function Attached({ list, onRemove }: AttachedProps): ReactNode {
  if (list.length === 0) return null;
  return (
    <ul aria-label="Attachments" className="flex max-h-18 flex-wrap gap-1 overflow-y-auto px-1.5 pt-1.5">
      {list.map((each) => (
        <li
          key={each.id}
          className="flex h-7 max-w-52 items-center gap-1.5 overflow-hidden rounded-md bg-raised text-xs"
        >
          <Thumbnail attachment={each} />
          <span className="truncate">
            <Revealed text={each.name} />
          </span>
          <IconButton icon={X} label={`Remove ${each.name}`} onClick={() => onRemove(each)} />
        </li>
      ))}
    </ul>
  );
}
