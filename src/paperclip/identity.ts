import type { AdapterExecutionContext } from '@paperclipai/adapter-utils';
import { IdentityName } from '../shared/identity.ts';
import { type Heartbeat, workModeOf } from './heartbeat.ts';
import { variablesIn } from './variables.ts';

const isAccepted = (name: string): boolean => IdentityName.safeParse(name).success;

/** The variables by which an agent acts in Paperclip, under the names that Paperclip's own adapters use. */
export function identityOf(
  { agent, runId, authToken, runtimeTools, config }: AdapterExecutionContext,
  heartbeat: Heartbeat,
  cwd: string,
): Record<string, string> {
  const workspace = heartbeat.paperclipWorkspace;
  // The configuration comes first, so that it cannot stand in for anything that Paperclip assigns.
  const variables = {
    ...variablesIn(config),
    PAPERCLIP_AGENT_ID: agent.id,
    PAPERCLIP_COMPANY_ID: agent.companyId,
    PAPERCLIP_RUN_ID: runId,
    // The server sets this for itself once it listens.
    PAPERCLIP_API_URL: process.env.PAPERCLIP_API_URL,
    PAPERCLIP_API_KEY: authToken,
    PAPERCLIP_TASK_ID: heartbeat.taskId ?? heartbeat.issueId,
    PAPERCLIP_ISSUE_WORK_MODE: workModeOf(heartbeat),
    PAPERCLIP_LINKED_ISSUE_IDS: heartbeat.issueIds?.join(','),
    PAPERCLIP_WAKE_REASON: heartbeat.wakeReason,
    PAPERCLIP_WAKE_COMMENT_ID: heartbeat.wakeCommentId ?? heartbeat.commentId,
    PAPERCLIP_APPROVAL_ID: heartbeat.approvalId,
    PAPERCLIP_APPROVAL_STATUS: heartbeat.approvalStatus,
    PAPERCLIP_WORKSPACE_CWD: cwd,
    PAPERCLIP_WORKSPACE_SOURCE: workspace?.source,
    PAPERCLIP_WORKSPACE_ID: workspace?.workspaceId,
    PAPERCLIP_WORKSPACE_REPO_URL: workspace?.repoUrl,
    PAPERCLIP_WORKSPACE_REPO_REF: workspace?.repoRef,
    PAPERCLIP_RUNTIME_TOOLS_TOKEN: runtimeTools?.bearerToken,
    PAPERCLIP_RUNTIME_TOOLS_EXPIRES_AT: runtimeTools?.expiresAt,
    PAPERCLIP_RUNTIME_TOOLS_MCP_URL: runtimeTools?.mcpEndpoint,
    PAPERCLIP_RUNTIME_TOOLS_CONNECTIONS_SEARCH_URL: runtimeTools?.rest.connectionsSearch,
    PAPERCLIP_RUNTIME_TOOLS_CONNECTION_REQUEST_URL: runtimeTools?.rest.connectionRequest,
    PAPERCLIP_RUNTIME_TOOLS_AVAILABLE: runtimeTools?.tools.join(','),
    PAPERCLIP_RUNTIME_TOOLS_GUIDANCE: runtimeTools?.guidance,
  };
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) =>
      isAccepted(name) && typeof value === 'string' && value !== '' ? [[name, value]] : [],
    ),
  );
}
