CREATE TYPE stay.result AS (outcome text);
COMMENT ON TYPE stay.result IS 'The answer of a call that either does its work or refuses.';

-- Only what an operator has changed.  The defaults are in settings.c.
CREATE TABLE stay_internal.setting (
    name  text COLLATE "C" PRIMARY KEY,
    value text NOT NULL
);
SELECT pg_catalog.pg_extension_config_dump('stay_internal.setting', '');

CREATE SEQUENCE stay_internal.event_id MAXVALUE 9007199254740991;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.event_id', '');

CREATE TABLE stay_internal.event (
    event_id    bigint PRIMARY KEY,
    occurred_at timestamptz NOT NULL,
    name        text NOT NULL,
    payload     jsonb NOT NULL
);
ALTER TABLE stay_internal.event ALTER payload SET STATISTICS 0;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.event', '');

-- See cursors.sql.  Ids up to the horizon were drawn by transactions before horizon_xid.
CREATE TABLE stay_internal.event_cursor (
    horizon     bigint NOT NULL DEFAULT 0,
    horizon_xid xid8 NOT NULL DEFAULT '0',
    name        text COLLATE "C" PRIMARY KEY,
    unread      int8multirange NOT NULL
) WITH (fillfactor = 50);
SELECT pg_catalog.pg_extension_config_dump('stay_internal.event_cursor', '');

-- The idempotency keys of the calls that have no table of their own for them.
CREATE TABLE stay_internal.request_key (
    owner_id  bigint,
    result_id bigint NOT NULL,
    saved_at  timestamptz NOT NULL,
    call      text COLLATE "C",
    key       text COLLATE "C",
    request   text NOT NULL, -- the arguments that a retry must repeat
    PRIMARY KEY (owner_id, call, key)
);
CREATE INDEX request_key_age ON stay_internal.request_key (saved_at);
SELECT pg_catalog.pg_extension_config_dump('stay_internal.request_key', '');
