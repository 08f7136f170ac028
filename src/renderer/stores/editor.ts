import type { Input } from '../../shared/api/index.ts';
import { call } from '../host/connection.ts';
import { attempt } from '../ui/toasts.tsx';

/** For a file or folder of this computer. */
export function openInEditor(place: Input<'editor.open'>): void {
  attempt(call('editor.open', place));
}
