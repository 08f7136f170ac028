import { FileText, Image } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AttachmentInfo } from '../../shared/message.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Revealed } from '../ui/revealed.tsx';

/** Without the run that holds it, or once it is no longer kept, only its name is shown. */
export function AttachmentView({ runId, info }: { runId: number | undefined; info: AttachmentInfo }): ReactNode {
  const { id: attachmentId, kind, name, mediaType } = info;
  const [enlarged, setEnlarged] = useState(false);
  const wanted = kind === 'image' && runId !== undefined && { id: runId, attachmentId };
  const { value, error } = useFetched(wanted, async (ref) => (ref ? call('runs.attachment', ref) : undefined));
  if (!wanted || error) {
    const Icon = kind === 'image' ? Image : FileText;
    return (
      <span
        title={error}
        className="inline-flex items-center gap-1 rounded-md border border-edge px-1.5 py-0.5 text-xs text-muted wrap-anywhere"
      >
        <Icon size={12} className="shrink-0" /> <Revealed text={name} />
      </span>
    );
  }
  const source = value && `data:${mediaType};base64,${value.content}`;
  return (
    <>
      {/* Of a fixed height, so that the list does not jump when the image arrives. */}
      <button
        type="button"
        title={name}
        aria-label={`Enlarge ${name}`}
        className="h-32 max-w-full min-w-16 cursor-zoom-in overflow-hidden rounded-md border bg-well"
        onClick={() => setEnlarged(true)}
      >
        {source && <img alt={name} src={source} className="mx-auto h-full object-scale-down" />}
      </button>
      <Dialog wide title={name} open={enlarged} onClose={() => setEnlarged(false)}>
        <img alt={name} src={source} className="mx-auto" />
      </Dialog>
    </>
  );
}
