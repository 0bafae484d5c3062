-- The record. Rows are only ever added, and outlive their boards. AUTOINCREMENT makes SQLite
-- remember the highest number given out, so that a missing end shows.
CREATE TABLE decisions (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  hash TEXT NOT NULL,
  decision TEXT NOT NULL
);

-- Look-ups read the hashed text itself: there is no second copy that could say otherwise.
CREATE INDEX decisions_by_task ON decisions (decision ->> 'board', decision ->> 'task');
CREATE INDEX decisions_by_commit ON decisions (decision ->> 'commit') WHERE decision ->> 'commit' IS NOT NULL;
