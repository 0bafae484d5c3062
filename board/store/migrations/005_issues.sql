-- The backlog. Numbers are never used again, and are shared by all projects.
CREATE TABLE issues (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project TEXT NOT NULL,
  repo TEXT NOT NULL,
  state TEXT NOT NULL,
  author TEXT NOT NULL,
  board TEXT REFERENCES boards ON DELETE SET NULL,
  created INTEGER NOT NULL,
  changed INTEGER NOT NULL,
  tasks INTEGER NOT NULL,
  title TEXT NOT NULL,
  body TEXT NOT NULL,
  plan TEXT NOT NULL
);

-- The tool calls that have changed a card, so that one repeated after a crash changes nothing.
CREATE TABLE issue_calls (
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  key TEXT NOT NULL,
  issue INTEGER NOT NULL,
  PRIMARY KEY (board, key)
);

CREATE VIRTUAL TABLE issue_words USING fts5 (title, body, content = '', contentless_delete = 1, tokenize = 'porter unicode61');
