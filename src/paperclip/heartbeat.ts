import { z } from 'zod';

/** Paperclip types its context as a bag of unknowns, so a field that has drifted reads as absent. */
const Text = z.string().trim().min(1).optional().catch(undefined);

function part<Shape extends z.ZodRawShape>(shape: Shape): z.ZodCatch<z.ZodOptional<z.ZodObject<Shape>>> {
  return z.object(shape).optional().catch(undefined);
}

const Issue = part({ identifier: Text, title: Text, workMode: Text });

/** What the adapter reads of a heartbeat's `context`. */
export const Heartbeat = z.object({
  taskId: Text,
  issueId: Text,
  issueIds: z.array(z.string()).optional().catch(undefined),
  wakeReason: Text,
  wakeCommentId: Text,
  commentId: Text,
  approvalId: Text,
  approvalStatus: Text,
  interactionKind: Text,
  interactionStatus: Text,
  workspaceRefreshReason: Text,
  conversationMode: z.boolean().catch(false),
  paperclipIssue: Issue,
  paperclipWake: z.looseObject({ issue: Issue }).optional().catch(undefined),
  paperclipTaskMarkdown: Text,
  paperclipSessionHandoffMarkdown: Text,
  paperclipWorkspace: part({ cwd: Text, source: Text, workspaceId: Text, repoUrl: Text, repoRef: Text }),
  paperclipEnvironment: part({
    driver: Text,
    host: Text,
    username: Text,
    port: z.number().optional().catch(undefined),
    remoteCwd: Text,
  }),
});
export type Heartbeat = z.infer<typeof Heartbeat>;

export function workModeOf({ paperclipIssue, paperclipWake }: Heartbeat): string | undefined {
  return paperclipIssue?.workMode ?? paperclipWake?.issue?.workMode;
}

/** As Paperclip decides for its own runner: a task stays in planning mode after its plan is accepted. */
export function isPlanning(heartbeat: Heartbeat): boolean {
  const accepted =
    heartbeat.workspaceRefreshReason === 'accepted_plan_confirmation' ||
    (heartbeat.interactionKind === 'request_confirmation' && heartbeat.interactionStatus === 'accepted');
  return workModeOf(heartbeat) === 'planning' && !heartbeat.conversationMode && !accepted;
}
