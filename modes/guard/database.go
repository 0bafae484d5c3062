package guard

import (
	"regexp"
	"strings"
	"sync"
)

const (
	// serverClients reach a database that may hold someone's real data.
	serverClients = "psql pgcli mysql mariadb mycli mysqlsh mysqladmin sqlcmd sqlplus usql cockroach clickhouse " +
		"clickhouse-client cqlsh mongo mongosh mongorestore redis-cli valkey-cli pg_restore snowsql influx"
	// fileClients work on a file, which the sandbox confines like any other.
	fileClients = "sqlite3 sqlite duckdb litecli"
)

var destructiveSQL = sync.OnceValue(func() *regexp.Regexp {
	const gap = `(\s|/\*.*?\*/|--.*\n)+`
	return regexp.MustCompile(`(?im)(\b|^-[a-z])(drop` + gap + `database|truncate` + gap + `table)\b` +
		`|(^|[;=])\s*truncate\s+["\w]|\bdropDatabase\s*\(`)
})

// checkDatabase looks for SQL only where a client would run it, so that searching for it passes.
func (r *reader) checkDatabase(name string, a args, io streams) {
	switch verb := strings.ToLower(a.first()); {
	case name == "drop" && verb == "database", name == "truncate" && verb == "table",
		name == "dropdb", name == "mysqladmin" && a.has("drop"):
		r.forbid(destroysData)
	case among(name, serverClients) && !a.onlyAsks():
		r.ask("uses a database server")
		r.checkSQL(a, io)
	case among(name, fileClients):
		r.checkSQL(a, io)
	}
}

const destroysData = "drops a database or truncates a table"

func (r *reader) checkSQL(a args, io streams) {
	sql := []string{r.spend(io.in)}
	for _, word := range a {
		sql = append(sql, word, r.content(word))
	}
	if destructiveSQL().MatchString(strings.Join(sql, "\n")) {
		r.forbid(destroysData)
	}
}
