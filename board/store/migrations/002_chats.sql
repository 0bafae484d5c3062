-- A chat is a board of kind chat with one task. Each turn is a stage of that task.

CREATE TABLE chats (
  board TEXT PRIMARY KEY REFERENCES boards ON DELETE CASCADE,
  chat TEXT NOT NULL
);

CREATE TABLE turns (
  board TEXT NOT NULL REFERENCES boards ON DELETE CASCADE,
  n INTEGER NOT NULL,
  state TEXT NOT NULL,
  key TEXT NOT NULL,
  turn TEXT NOT NULL,
  PRIMARY KEY (board, n)
);

CREATE INDEX turns_open ON turns (board, n) WHERE state NOT IN ('done', 'failed', 'cancelled');
CREATE INDEX turns_by_key ON turns (board, key);
CREATE INDEX entries_summaries ON entries (board, task, n) WHERE entry ->> 'kind' = 'summary';
