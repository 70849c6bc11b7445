CREATE TYPE stay.booking_result AS (
    outcome    text,
    booking_id bigint,
    state      text,
    total      bigint,
    currency   text,
    expires_at timestamptz
);
COMMENT ON TYPE stay.booking_result IS 'The outcome of a call on a booking, and the booking as it then is.';

-- The high bits of a booking's id.  With the ten of the bucket, it is below 2^53.
CREATE SEQUENCE stay_internal.booking_number MAXVALUE 8796093022207;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.booking_number', '');

-- All but state and expires_at is frozen when the hold is made.  A row changes
-- only under its listing's guard, and only through move_booking() or
-- extend_hold().  Listings are never deleted, so no foreign key locks them.
CREATE TABLE stay_internal.booking (
    booking_id          bigint PRIMARY KEY,
    listing_id          bigint NOT NULL,
    guest_id            bigint NOT NULL,
    host_id             bigint NOT NULL,
    total               bigint NOT NULL,
    host_fee            bigint NOT NULL,
    created_at          timestamptz NOT NULL,
    expires_at          timestamptz,
    check_in_time       time NOT NULL,
    check_in            date NOT NULL,
    check_out           date NOT NULL,
    guests              integer NOT NULL,
    prep_nights         integer NOT NULL,
    instant_book        boolean NOT NULL,
    state               text COLLATE "C" NOT NULL,
    currency            text NOT NULL,
    time_zone           text NOT NULL,
    cancellation_policy text NOT NULL,
    nightly_prices      bigint[] NOT NULL,
    lines               jsonb NOT NULL,
    idempotency_key     text COLLATE "C" NOT NULL,
    request             text NOT NULL, -- the arguments that a retry must repeat
    CONSTRAINT booking_key UNIQUE (guest_id, idempotency_key)
);
-- No query plan needs these, and sorting them is most of the cost of ANALYZE.
ALTER TABLE stay_internal.booking
    ALTER nightly_prices SET STATISTICS 0, ALTER lines SET STATISTICS 0, ALTER request SET STATISTICS 0;
CREATE INDEX booking_listing ON stay_internal.booking (listing_id);
-- Counts a guest's holds, and is small enough for the sweep to read whole.
CREATE INDEX booking_open ON stay_internal.booking (guest_id, expires_at)
    WHERE state = 'hold' OR state = 'pending_host';
SELECT pg_catalog.pg_extension_config_dump('stay_internal.booking', '');

-- Each move after the hold itself, whose time is the booking's created_at.
CREATE TABLE stay_internal.booking_history (
    booking_id bigint,
    listing_id bigint NOT NULL,
    moved_at   timestamptz NOT NULL,
    step       integer,
    state      text COLLATE "C" NOT NULL,
    PRIMARY KEY (booking_id, step)
);
SELECT pg_catalog.pg_extension_config_dump('stay_internal.booking_history', '');

-- Makes a guest's idempotency keys and count of holds exact; see core/guard.h.
CREATE TABLE stay_internal.guest_guard (
    guest_id bigint PRIMARY KEY,
    version  bigint NOT NULL
) WITH (fillfactor = 90);
SELECT pg_catalog.pg_extension_config_dump('stay_internal.guest_guard', '');
