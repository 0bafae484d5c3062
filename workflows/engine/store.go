package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"reflect"
	"strings"

	"github.com/jmoiron/sqlx"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	persistence "go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	upstream "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/common/resolver"
	"google.golang.org/grpc"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const pluginName = "baton"

var errNoSearch = serviceerror.NewUnimplemented("the embedded server cannot list or count workflows")

func init() { persistence.RegisterPlugin(pluginName, plugin{}) }

func storeConfig(db *sql.DB) *config.SQL {
	return &config.SQL{
		PluginName:   pluginName,
		DatabaseName: fileName,
		Connect:      func(*config.SQL) (*sqlx.DB, error) { return sqlx.NewDb(db, "sqlite"), nil },
	}
}

// plugin is Temporal's SQLite plugin on a connection of ours. Its own
// connection can never be closed, and parses every statement anew.
type plugin struct{}

func (plugin) GetVisibilityQueryConverter() sqlplugin.VisibilityQueryConverter {
	converter, _ := persistence.GetPluginVisibilityQueryConverter(upstream.PluginName) // registered by the import
	return converter
}

func (plugin) CreateDB(kind sqlplugin.DbKind, cfg *config.SQL, r resolver.ServiceResolver, l log.Logger, m metrics.Handler) (sqlplugin.GenericDB, error) {
	ours, err := cfg.Connect(cfg)
	if err != nil {
		return nil, err
	}
	db, err := persistence.NewSQLDB(kind, &config.SQL{PluginName: upstream.PluginName, DatabaseName: ":memory:"}, r, l, m)
	if err != nil {
		return nil, err
	}
	reconnect(db, ours)
	return store{DB: db, admin: db.(sqlplugin.AdminDB)}, nil
}

// reconnect points the upstream store at another pool. Unlike the MySQL and
// PostgreSQL plugins it ignores [config.SQL.Connect], so this sets its private
// fields. If a new server release moves them, every test here fails.
func reconnect(db sqlplugin.DB, to *sqlx.DB) {
	field := func(name string) reflect.Value {
		f := reflect.ValueOf(db).Elem().FieldByName(name)
		return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
	}
	to.Mapper = field("db").Interface().(*sqlx.DB).Mapper
	field("db").Set(reflect.ValueOf(to))
	field("conn").Set(reflect.ValueOf(to))
}

// store is the upstream store without visibility: the search index behind List
// and Count, whose dozens of indexes would be written twice for every workflow.
type store struct {
	sqlplugin.DB
	admin
}

type admin interface {
	sqlplugin.AdminCRUD
	ExpectedVersion() string
	VerifyVersion() error
}

// IsDupEntryError replaces a test that also takes a full disk for a duplicate row.
func (store) IsDupEntryError(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_CONSTRAINT
}

// InsertIntoHistoryNode does not wait for the disk, which nearly halves the
// number of syncs. New events count only once the transaction that follows has
// recorded them, and its sync covers them too.
func (s store) InsertIntoHistoryNode(ctx context.Context, row *sqlplugin.HistoryNodeRow) (sql.Result, error) {
	return s.DB.InsertIntoHistoryNode(syncLater(ctx), row)
}

func (store) InsertIntoVisibility(context.Context, *sqlplugin.VisibilityRow) (sql.Result, error) {
	return driver.RowsAffected(1), nil
}

func (store) ReplaceIntoVisibility(context.Context, *sqlplugin.VisibilityRow) (sql.Result, error) {
	return driver.RowsAffected(1), nil
}

func (store) DeleteFromVisibility(context.Context, sqlplugin.VisibilityDeleteFilter) (sql.Result, error) {
	return driver.RowsAffected(1), nil
}

// refuseSearch fails List, Scan and Count calls at once. The store's own error
// would be retried until the caller's deadline.
func refuseSearch(ctx context.Context, request any, call *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if strings.HasSuffix(call.FullMethod, "WorkflowExecutions") {
		return nil, errNoSearch
	}
	return next(ctx, request)
}
