-- Every sum that a caller has reported.  Its outcome is 'ok' if it paid for the
-- booking; with any other it is owed back to the guest.
CREATE TABLE stay_internal.payment (
    booking_id   bigint NOT NULL,
    listing_id   bigint NOT NULL,
    amount       bigint NOT NULL,
    received_at  timestamptz NOT NULL,
    provider_ref text COLLATE "C" PRIMARY KEY,
    currency     text NOT NULL,
    outcome      text NOT NULL
);
CREATE INDEX payment_booking ON stay_internal.payment (booking_id);
CREATE UNIQUE INDEX no_booking_paid_twice ON stay_internal.payment (booking_id) WHERE outcome = 'ok';
SELECT pg_catalog.pg_extension_config_dump('stay_internal.payment', '');
