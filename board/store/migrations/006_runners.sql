CREATE TABLE runner_tokens (
  name TEXT PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE,
  created INTEGER NOT NULL
);

ALTER TABLE stages ADD COLUMN runner TEXT NOT NULL DEFAULT '';
ALTER TABLE stages ADD COLUMN tenure INTEGER NOT NULL DEFAULT 1;
CREATE INDEX stages_under_way ON stages (runner) WHERE ended = 0;
