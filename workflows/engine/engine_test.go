package engine

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	persistencepb "go.temporal.io/server/api/persistence/v1"
	"go.temporal.io/server/service/history/tasks"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

func TestRestartKeepsOpenAndClosedWorkflows(t *testing.T) {
	t.Parallel()
	ctx, dir := testContext(t), filepath.Join(t.TempDir(), "état ?#%41")
	e := start(t, dir)
	w := work(t, e, attempt)
	launch(t, e, "closed", oneStep)
	launch(t, e, "open", signalled)
	require.EqualValues(t, 1, result(t, e, "closed"))
	require.Equal(t, 42, double(t, e, "open", 21))
	w.Stop()
	require.NoError(t, e.Close())

	file, err := os.Stat(filepath.Join(dir, fileName))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, file.Mode().Perm())
	assert.NoFileExists(t, filepath.Join(dir, fileName+"-wal"), "Close lets go of the file")

	e = start(t, dir)
	open, err := e.OpenWorkflows(ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{"open"}, open)
	require.NoError(t, e.Recover(ctx, []string{"open", "closed", "unknown"}))
	work(t, e, attempt)
	require.NoError(t, e.Client.SignalWorkflow(ctx, "open", "", "go", 7))
	assert.EqualValues(t, 7, result(t, e, "open"))
	assert.EqualValues(t, 1, result(t, e, "closed"))
}

func TestCloseEndsOpenLongPolls(t *testing.T) {
	t.Parallel()
	ctx, e := testContext(t), start(t, t.TempDir())
	work(t, e, attempt)
	launch(t, e, "open", signalled)
	waiting := make(chan error)
	go func() { waiting <- e.Client.GetWorkflow(ctx, "open", "").Get(ctx, nil) }()
	require.Equal(t, 2, double(t, e, "open", 1))

	require.NoError(t, e.Close())
	assert.Error(t, <-waiting)
	assert.NoError(t, ctx.Err())
}

func double(t *testing.T, e *Engine, id string, n int) (doubled int) {
	t.Helper()
	ctx := testContext(t)
	update, err := e.Client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		WorkflowID: id, UpdateName: "double", Args: []any{n}, WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	require.NoError(t, err)
	require.NoError(t, update.Get(ctx, &doubled))
	return doubled
}

func TestSettings(t *testing.T) {
	t.Setenv("OTEL_TRACES_EXPORTER", "console") // the server would refuse to start
	ctx, e := testContext(t), start(t, t.TempDir())

	namespace, err := e.Client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: e.Namespace})
	require.NoError(t, err)
	assert.Equal(t, 30*24*time.Hour, namespace.Config.WorkflowExecutionRetentionTtl.AsDuration())

	work(t, e, attempt)
	launch(t, e, "appends history", oneStep)
	result(t, e, "appends history")
	var journal, synchronous string
	require.NoError(t, e.server.db.QueryRow("SELECT * FROM pragma_journal_mode, pragma_synchronous").Scan(&journal, &synchronous))
	assert.Equal(t, []string{"wal", "2"}, []string{journal, synchronous})

	_, err = e.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{})
	assert.ErrorContains(t, err, errNoSearch.Error())
}

func TestEveryPortNeedsTheCertificate(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir()).server
	another, err := newTLS()
	require.NoError(t, err)
	anonymous, stranger := s.tls.Clone(), s.tls.Clone()
	anonymous.Certificates = nil
	stranger.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		return &another.Certificates[0], nil
	}
	for _, port := range []netip.AddrPort{s.ports.frontend, s.ports.history, s.ports.matching} {
		assert.True(t, port.Addr().IsLoopback())
		assert.Equal(t, codes.OK, greet(t, port, credentials.NewTLS(s.tls)))
		assert.Equal(t, codes.Unavailable, greet(t, port, credentials.NewTLS(anonymous)))
		assert.Equal(t, codes.Unavailable, greet(t, port, credentials.NewTLS(stranger)))
		assert.Equal(t, codes.Unavailable, greet(t, port, insecure.NewCredentials()))
	}
}

func greet(t *testing.T, port netip.AddrPort, as credentials.TransportCredentials) codes.Code {
	conn, err := grpc.NewClient(port.String(), grpc.WithTransportCredentials(as))
	require.NoError(t, err)
	defer conn.Close()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(testContext(t), &grpc_health_v1.HealthCheckRequest{})
	return status.Code(err)
}

func TestTakenPortIsPickedAgain(t *testing.T) {
	t.Parallel()
	holder, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer holder.Close()
	taken, picks := netip.MustParseAddrPort(holder.Addr().String()), 0
	s, err := startServer(t.Context(), filepath.Join(t.TempDir(), fileName), quiet, func() (ports, error) {
		p, err := freePorts()
		if each := []*netip.AddrPort{&p.frontend, &p.history, &p.matching}; picks < len(each) {
			*each[picks] = taken
		}
		picks++
		return p, err
	})
	require.NoError(t, err)
	assert.GreaterOrEqual(t, picks, 4)
	assert.Equal(t, codes.OK, greet(t, s.ports.matching, credentials.NewTLS(s.tls)))
	assert.NoError(t, s.stop())
}

func TestFullDiskFailsCallsUntilThereIsSpace(t *testing.T) {
	t.Parallel()
	e := start(t, t.TempDir())
	work(t, e, attempt)
	launch(t, e, "open", signalled)
	require.Equal(t, 2, double(t, e, "open", 1))

	_, err := e.server.db.Exec("PRAGMA max_page_count=1") // no growth
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	require.Error(t, e.Client.SignalWorkflow(ctx, "open", "", "ignored", strings.Repeat("x", 1<<20)))

	_, err = e.server.db.Exec("PRAGMA max_page_count=1000000")
	require.NoError(t, err)
	require.NoError(t, e.Client.SignalWorkflow(testContext(t), "open", "", "go", 3))
	assert.EqualValues(t, 3, result(t, e, "open"))
}

func TestTimersFireAfterTheClockGoesBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	e := start(t, dir)
	launch(t, e, "loads the shard", signalled)
	require.NoError(t, e.Close())
	markTimersRead(t, dir, time.Now().Add(never))

	e = start(t, dir)
	work(t, e, attempt)
	launch(t, e, "after a restart", sleeper)
	assert.EqualValues(t, 1, result(t, e, "after a restart"))

	require.NoError(t, e.server.reloadShard(testContext(t)))
	launch(t, e, "after a reload", sleeper)
	assert.EqualValues(t, 1, result(t, e, "after a reload"))
}

// markTimersRead leaves the file as a server whose clock read until would have.
func markTimersRead(t *testing.T, dir string, until time.Time) {
	db := connect(filepath.Join(dir, fileName))
	defer db.Close()
	var data []byte
	var shard persistencepb.ShardInfo
	require.NoError(t, db.QueryRow("SELECT data FROM shards").Scan(&data))
	require.NoError(t, proto.Unmarshal(data, &shard))
	shard.QueueStates = map[int32]*persistencepb.QueueState{
		tasks.CategoryIDTimer: {ExclusiveReaderHighWatermark: &persistencepb.TaskKey{FireTime: timestamppb.New(until)}},
	}
	data, err := proto.Marshal(&shard)
	require.NoError(t, err)
	_, err = db.Exec("UPDATE shards SET data = ?", data)
	require.NoError(t, err)
}
