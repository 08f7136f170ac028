import { type ReactNode, use } from 'react';
import { IS_PHONE } from '../host/connection.ts';
import { openInEditor } from '../stores/editor.ts';
import { expandHome } from '../stores/host.ts';
import { type FileReference, isAbsolute } from './file-reference.ts';
import { SubjectContext } from './subject.ts';

const NOWHERE = {};

export function openFile(folder: string, reference: FileReference): void {
  const path = expandHome(reference.path, undefined);
  openInEditor({ ...reference, path: isAbsolute(path) ? path : `${folder}/${path}` });
}

/** Without a reference, on a phone, or for a file on another machine, it is only its children. */
export function FileLink({ to, children }: { to: FileReference | undefined; children: ReactNode }): ReactNode {
  const { folder } = use(SubjectContext);
  if (!to || !folder || IS_PHONE) return children;
  return (
    <button
      data-link
      type="button"
      title={`Open ${to.path} in your editor`}
      className="text-left text-busy hover:underline"
      onClick={() => openFile(folder, to)}
    >
      {/* A link's words may be code that looks like a path too, and a button cannot hold another. */}
      <SubjectContext value={NOWHERE}>{children}</SubjectContext>
    </button>
  );
}
