package engine

import (
	"context"
	"log/slog"
	"maps"
	"time"

	"go.temporal.io/server/api/adminservice/v1"
	persistencepb "go.temporal.io/server/api/persistence/v1"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"google.golang.org/protobuf/proto"
)

// The timer queue remembers how far it has read, and sets no timer before that
// mark. After the clock is put back an hour, every new timer and activity retry
// would wait an hour. So the shard forgets a mark in the future when it loads,
// and is reloaded when the clock goes back.

// clockSlack is both how often the clock is read and the least jump that counts.
const clockSlack = time.Second

// SelectFromShards drops the state of any queue whose mark is in the future.
// That queue then reads its table from the start, which is safe: its tasks
// check whether they are still wanted.
func (s store) SelectFromShards(ctx context.Context, filter sqlplugin.ShardsFilter) (*sqlplugin.ShardsRow, error) {
	row, err := s.DB.SelectFromShards(ctx, filter)
	if err != nil {
		return nil, err
	}
	var shard persistencepb.ShardInfo
	if err := proto.Unmarshal(row.Data, &shard); err != nil {
		return nil, err
	}
	maps.DeleteFunc(shard.QueueStates, func(_ int32, queue *persistencepb.QueueState) bool {
		return time.Until(queue.GetExclusiveReaderHighWatermark().GetFireTime().AsTime()) > clockSlack
	})
	row.Data, err = proto.Marshal(&shard)
	return row, err
}

func (s *server) watchClock(ctx context.Context, logger *slog.Logger) {
	ticks := time.Tick(clockSlack)
	for last := wallClock(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		now := wallClock()
		if now.Before(last) {
			logger.Warn("the clock went back: reloading timers", "by", last.Sub(now)+clockSlack, "error", s.reloadShard(ctx))
		}
		last = now
	}
}

// wallClock is the time without its monotonic reading, which hides jumps.
func wallClock() time.Time { return time.Now().Round(0) }

// reloadShard unloads the shard. Asking after it loads it again.
func (s *server) reloadShard(ctx context.Context) error {
	if _, err := s.admin.CloseShard(ctx, &adminservice.CloseShardRequest{ShardId: 1}); err != nil {
		return err
	}
	_, err := s.admin.DescribeHistoryHost(ctx, &adminservice.DescribeHistoryHostRequest{ShardId: 1})
	return err
}
