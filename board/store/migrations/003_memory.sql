-- A note outlives the board that it came from.

CREATE TABLE notes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project TEXT NOT NULL,
  repo TEXT NOT NULL,
  board TEXT NOT NULL,
  task TEXT NOT NULL,
  n INTEGER NOT NULL,
  mode TEXT NOT NULL,
  created INTEGER NOT NULL,
  text TEXT NOT NULL,
  UNIQUE (project, text)
);

-- Each link is here twice, once from each end.
CREATE TABLE links (
  note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
  other INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
  PRIMARY KEY (note, other)
);

CREATE INDEX stages_ended ON stages (ended) WHERE ended > 0;
