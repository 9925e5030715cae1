-- Whether the cloud has accepted the intent's latest call. An open intent gets its value when it is next saved.
ALTER TABLE intents ADD COLUMN accepted INTEGER NOT NULL DEFAULT 0;
