package engine

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"
)

// maxStatements bounds the cache. The server has about a hundred queries, but
// each length of a batch makes another.
const maxStatements = 512

// connect returns a pool of one connection to a file that must already exist.
func connect(path string, pragmas ...string) *sql.DB {
	query := url.Values{
		"mode":         {"rw"},
		"_time_format": {"sqlite"},
		"_pragma":      append([]string{"busy_timeout=10000", "synchronous=FULL"}, pragmas...),
	}
	db := sql.OpenDB(connector("file:" + url.PathEscape(path) + "?" + query.Encode()))
	db.SetMaxOpenConns(1)
	return db
}

// closeDatabase returns only when the transaction in progress, if any, has ended.
func closeDatabase(db *sql.DB) error {
	last, err := db.Conn(context.Background())
	if err != nil {
		return errors.Join(err, db.Close())
	}
	defer last.Close()
	return db.Close()
}

// connector opens the data source that it names.
type connector string

// Driver is the registered one, which the store uses too, so that its hooks see both databases.
func (connector) Driver() driver.Driver {
	db, _ := sql.Open("sqlite", "") // registered by the import; it connects to nothing
	defer db.Close()
	return db.Driver()
}

func (c connector) Connect(context.Context) (driver.Conn, error) {
	opened, err := c.Driver().Open(string(c))
	if err != nil {
		return nil, err
	}
	return &conn{sqliteConn: opened.(sqliteConn), prepared: map[string]statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// conn keeps its statements prepared, since parsing one costs more than running
// it. So a query's rows must be closed before the next query on the connection.
// A statement runs to its end even if cancelled: interrupting it would cost the
// connection.
type conn struct {
	sqliteConn
	prepared map[string]statement
}

type syncLaterKey struct{}

// syncLater marks a statement, outside any transaction, that reaches the disk
// with the next commit instead of on its own.
func syncLater(ctx context.Context) context.Context {
	return context.WithValue(ctx, syncLaterKey{}, true)
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	if ctx.Value(syncLaterKey{}) == nil {
		return s.ExecContext(context.Background(), args)
	}
	if err := c.setSync("NORMAL"); err != nil {
		return nil, err
	}
	result, err := s.ExecContext(context.Background(), args)
	if c.setSync("FULL") != nil {
		return nil, driver.ErrBadConn // no commit may use this connection again
	}
	return result, err
}

func (c *conn) setSync(level string) error {
	_, err := c.sqliteConn.ExecContext(context.Background(), "PRAGMA synchronous="+level, nil)
	return err
}

func (c *conn) QueryContext(_ context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(context.Background(), args)
}

func (c *conn) Close() error {
	c.forget()
	return c.sqliteConn.Close()
}

func (c *conn) statement(query string) (statement, error) {
	if s, ok := c.prepared[query]; ok {
		return s, nil
	}
	if len(c.prepared) == maxStatements {
		c.forget()
	}
	s, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	c.prepared[query] = s.(statement)
	return c.prepared[query], nil
}

func (c *conn) forget() {
	for _, s := range c.prepared {
		_ = s.Close() // it can only repeat the error of the statement's last run
	}
	clear(c.prepared)
}
