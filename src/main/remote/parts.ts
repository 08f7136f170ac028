import type { Call } from '../../shared/api/index.ts';
import type { Inbox } from '../approvals/inbox.ts';
import type { Caller } from '../callers/caller.ts';
import type { Topics } from '../callers/topics.ts';
import type { Machines } from '../machines/machines.ts';
import type { ProjectServices } from '../projects/index.ts';
import type { RunService } from '../runs/service.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';

export interface RemoteParts {
  dataFolder: string;
  topics: Topics;
  settings: SettingsFile;
  redactor: Redactor;
  inbox: Inbox;
  runs: RunService;
  machines: Machines;
  projects: ProjectServices;
  callAs(caller: Caller): Call;
}
