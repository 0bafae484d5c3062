-- Times are Unix milliseconds. Columns named for a Go type hold it as JSON.
-- Large columns come last, so that reading the others does not page them in.

CREATE TABLE boards (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  repo TEXT NOT NULL,
  git_dir TEXT NOT NULL,
  project TEXT NOT NULL,
  base TEXT NOT NULL,
  state TEXT NOT NULL,
  status TEXT NOT NULL,
  version INTEGER NOT NULL,
  tip TEXT NOT NULL,
  red INTEGER NOT NULL,
  trouble TEXT NOT NULL,
  notice TEXT NOT NULL,
  calls INTEGER NOT NULL, input INTEGER NOT NULL, cached INTEGER NOT NULL,
  output INTEGER NOT NULL, cost REAL NOT NULL, unpriced INTEGER NOT NULL,
  created INTEGER NOT NULL,
  changed INTEGER NOT NULL,
  model TEXT NOT NULL,
  check_command TEXT NOT NULL,
  goal TEXT NOT NULL
);

CREATE INDEX boards_open ON boards (id) WHERE state NOT IN ('done', 'cancelled');

CREATE TABLE rules (
  board TEXT PRIMARY KEY REFERENCES boards ON DELETE CASCADE,
  rules TEXT NOT NULL
);

CREATE TABLE tasks (
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  id TEXT NOT NULL,
  position INTEGER NOT NULL,
  title TEXT NOT NULL,
  mode TEXT NOT NULL,
  needs TEXT,
  touches TEXT,
  state TEXT NOT NULL,
  attempt INTEGER NOT NULL,
  live INTEGER NOT NULL,
  stopping TEXT NOT NULL,
  since INTEGER NOT NULL,
  progress TEXT,
  version INTEGER NOT NULL,
  flags TEXT,
  reason TEXT NOT NULL,
  calls INTEGER NOT NULL, input INTEGER NOT NULL, cached INTEGER NOT NULL,
  output INTEGER NOT NULL, cost REAL NOT NULL, unpriced INTEGER NOT NULL,
  PRIMARY KEY (board, id)
);
CREATE INDEX tasks_in_order ON tasks (board, position);

CREATE TABLE specs (
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  task TEXT NOT NULL,
  spec TEXT NOT NULL,
  PRIMARY KEY (board, task)
);

CREATE TABLE amendments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  specs TEXT NOT NULL
);

CREATE TABLE stages (
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  task TEXT NOT NULL,
  n INTEGER NOT NULL,
  fence INTEGER NOT NULL,
  started INTEGER NOT NULL,
  ended INTEGER NOT NULL,
  outcome TEXT NOT NULL,
  landed INTEGER NOT NULL,
  calls INTEGER NOT NULL, input INTEGER NOT NULL, cached INTEGER NOT NULL,
  output INTEGER NOT NULL, cost REAL NOT NULL, unpriced INTEGER NOT NULL,
  stage TEXT NOT NULL,
  result TEXT,
  PRIMARY KEY (board, task, n)
);

CREATE INDEX stages_landed ON stages (board, ended) WHERE landed;

CREATE TABLE entries (
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  task TEXT NOT NULL,
  n INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  entry TEXT NOT NULL,
  PRIMARY KEY (board, task, n, seq)
);

CREATE TABLE asks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  task TEXT NOT NULL,
  n INTEGER NOT NULL,
  key TEXT NOT NULL,
  answer TEXT,
  ask TEXT NOT NULL,
  UNIQUE (board, task, n, key)
);

CREATE TABLE grants (
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  key TEXT NOT NULL,
  PRIMARY KEY (board, key)
);

CREATE TABLE messages (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  task TEXT NOT NULL,
  text TEXT NOT NULL
);
CREATE INDEX messages_by_task ON messages (board, task);

-- What the merge queue's checks said of each tree that they ran on.
CREATE TABLE trials (
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  tree TEXT NOT NULL,
  runs TEXT,
  PRIMARY KEY (board, tree)
);
