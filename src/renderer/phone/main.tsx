import '../host/no-eval.ts';
import './phone.css';
import { createRoot } from 'react-dom/client';
import { callThrough } from '../host/connection.ts';
import { loadDrafts } from '../stores/drafts.ts';
import { attempt } from '../ui/toasts.tsx';
import { App } from './app.tsx';
import { forgetIdentity, loadIdentity } from './identity.ts';
import { linkAs, useStanding } from './link.ts';
import { followNotifications } from './notifications.ts';
import { followRoute } from './route.ts';
import { followHostAsDevice } from './store.ts';

const notice = sessionStorage.getItem('notice');
sessionStorage.removeItem('notice');
followRoute();
if ('serviceWorker' in navigator) attempt(navigator.serviceWorker.register('/worker.js', { type: 'module' }));

const identity = await loadIdentity();
if (identity) {
  callThrough(linkAs(identity));
  useStanding.subscribe((standing, before) => {
    if (standing !== 'unpaired') return;
    const why =
      before === 'unconfirmed' ? 'The pairing was refused, or has expired.' : 'This device is no longer paired.';
    sessionStorage.setItem('notice', why);
    // Loading anew leaves nothing of what it was shown.
    void forgetIdentity().finally(() => location.reload());
  });
  await loadDrafts();
  followNotifications();
  followHostAsDevice();
}
const root = document.getElementById('root');
if (root) createRoot(root).render(<App identity={identity} notice={notice} />);
