package engine

import (
	"context"
	"encoding/json"
	"fmt"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/server/api/adminservice/v1"
	persistencepb "go.temporal.io/server/api/persistence/v1"
	tokenpb "go.temporal.io/server/api/token/v1"
)

// OpenWorkflows returns the id of every running workflow on the embedded
// server, including any that a crash kept out of the caller's own records.
// On an outside cluster, whose namespace may be shared, it returns none.
func (e *Engine) OpenWorkflows(ctx context.Context) ([]string, error) {
	if e.server == nil {
		return nil, nil
	}
	const query = "SELECT json_group_array(workflow_id) FROM current_executions WHERE status = ?"
	var list []byte
	if err := e.server.db.QueryRowContext(ctx, query, enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING).Scan(&list); err != nil {
		return nil, fmt.Errorf("list open workflows: %w", err)
	}
	var ids []string
	err := json.Unmarshal(list, &ids)
	return ids, err
}

// recoverWorkflowTask frees a workflow from the dead worker's sticky queue, and
// offers its pending task, if it has one, to any worker. It uses the server's
// internal API and token format, so it works only on the embedded server.
func (e *Engine) recoverWorkflowTask(ctx context.Context, run *commonpb.WorkflowExecution, task *workflowpb.PendingWorkflowTaskInfo) error {
	_, err := e.Client.WorkflowService().ResetStickyTaskQueue(ctx,
		&workflowservice.ResetStickyTaskQueueRequest{Namespace: e.Namespace, Execution: run})
	if err != nil || task == nil {
		return err
	}
	state, err := e.server.admin.DescribeMutableState(ctx,
		&adminservice.DescribeMutableStateRequest{Namespace: e.Namespace, Execution: run})
	if err != nil {
		return err
	}
	info := state.GetDatabaseMutableState().GetExecutionInfo()
	if info.GetWorkflowTaskStartedEventId() != 0 {
		return e.failWorkflowTask(ctx, run, info)
	}
	// The task may lie in the sticky queue, which nobody will poll again.
	_, err = e.server.admin.RefreshWorkflowTasks(ctx,
		&adminservice.RefreshWorkflowTasksRequest{NamespaceId: info.GetNamespaceId(), Execution: run})
	return err
}

func (e *Engine) failWorkflowTask(ctx context.Context, run *commonpb.WorkflowExecution, info *persistencepb.WorkflowExecutionInfo) error {
	token, err := (&tokenpb.Task{
		NamespaceId:      info.NamespaceId,
		WorkflowId:       run.WorkflowId,
		RunId:            run.RunId,
		ScheduledEventId: info.WorkflowTaskScheduledEventId,
		StartedEventId:   info.WorkflowTaskStartedEventId,
		Attempt:          info.WorkflowTaskAttempt,
		Version:          info.WorkflowTaskVersion,
	}).Marshal()
	if err != nil {
		return err
	}
	_, err = e.Client.WorkflowService().RespondWorkflowTaskFailed(ctx, &workflowservice.RespondWorkflowTaskFailedRequest{
		Namespace: e.Namespace, TaskToken: token, Identity: e.identity,
		Cause: enumspb.WORKFLOW_TASK_FAILED_CAUSE_RESET_STICKY_TASK_QUEUE,
	})
	return err
}
