CREATE TYPE stay.refund_result AS (
    outcome    text,
    booking_id bigint,
    refund     bigint,
    currency   text,
    refundable bigint
);
COMMENT ON TYPE stay.refund_result IS 'The outcome of a goodwill refund, and what could still be refunded.';

-- What became of a payment, and its booking as it then is.
CREATE TYPE stay_internal.receipt AS (outcome text, booking stay_internal.booking);

-- Every sum that a guest has paid.  Its outcome is 'ok' if it went towards the
-- booking; with any other it is owed back whole.
CREATE TABLE stay_internal.payment (
    booking_id   bigint NOT NULL,
    listing_id   bigint NOT NULL,
    amount       bigint NOT NULL,
    refunded     bigint NOT NULL, -- in refunds that have been raised: paid, unpaid or offset
    received_at  timestamptz NOT NULL,
    step         integer NOT NULL, -- 1 for a booking's first
    provider_ref text COLLATE "C" PRIMARY KEY,
    provider     text COLLATE "C", -- NULL if the application collected it
    currency     text NOT NULL,
    outcome      text NOT NULL,
    turn         bigint NOT NULL DEFAULT nextval('stay_internal.turn'),
    origin_ref   text COLLATE "C", -- if it was carried from another booking; see carrying.sql
    CONSTRAINT never_refunded_twice CHECK (refunded BETWEEN 0 AND amount)
);
CREATE UNIQUE INDEX payment_booking ON stay_internal.payment (booking_id, step);
SELECT pg_catalog.pg_extension_config_dump('stay_internal.payment', '');

-- So much of each of these columns of a bill.
CREATE TYPE stay_internal.paid_parts AS (paid bigint, host_goodwill bigint, platform_goodwill bigint, received bigint);

-- Where a booking's money stands; see bills.sql.  It changes under the listing's
-- guard.  Amounts from "received" to "refund" are in the guest's currency.
CREATE TABLE stay_internal.bill (
    booking_id        bigint PRIMARY KEY,
    listing_id        bigint NOT NULL,
    paid              bigint NOT NULL, -- towards the total, or towards what was kept
    host_goodwill     bigint NOT NULL, -- of that, given back at the host's cost
    platform_goodwill bigint NOT NULL,
    penalty           bigint NOT NULL,
    host_share        bigint NOT NULL,
    received          bigint NOT NULL, -- "paid" less goodwill, in the guest's currency
    advance           bigint NOT NULL, -- paid for an alteration that awaits the host
    asked             bigint,          -- a further payment that was asked for, and has not come
    refund            bigint,          -- what its cancellation gave back
    kept              stay_internal.price, -- once it has ended early
    shares            stay_internal.leg[] NOT NULL, -- as they are in the ledger
    undone            stay_internal.paid_parts, -- what ending early took off, for reopen_bill()
    CONSTRAINT never_more_than_paid CHECK (received >= 0 AND advance >= 0 AND host_goodwill + platform_goodwill <= paid)
) WITH (fillfactor = 90);
ALTER TABLE stay_internal.bill ALTER kept SET STATISTICS 0, ALTER shares SET STATISTICS 0, ALTER undone SET STATISTICS 0;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.bill', '');

-- A booking that is paid for in two parts.
CREATE TABLE stay_internal.deposit (
    booking_id     bigint PRIMARY KEY,
    listing_id     bigint NOT NULL,
    balance_due_at timestamptz NOT NULL,
    ask_at         timestamptz, -- when to ask for the balance next, if at all
    give_up_at     timestamptz, -- set when it is first asked for
    percent        numeric NOT NULL
);
CREATE INDEX deposit_ask ON stay_internal.deposit (ask_at) WHERE ask_at IS NOT NULL;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.deposit', '');

CREATE SEQUENCE stay_internal.disbursement_id MAXVALUE 9007199254740991;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.disbursement_id', '');

-- Money that is to go out: a refund to a guest, or a payout to a host.  Its row's
-- lock comes after the listing's guard and the host's row, and before an operation's.
CREATE TABLE stay_internal.disbursement (
    disbursement_id bigint PRIMARY KEY,
    payee_id        bigint NOT NULL,
    booking_id      bigint, -- of a refund, as are listing_id and payment_ref
    listing_id      bigint,
    amount          bigint NOT NULL CHECK (amount >= 0),
    withheld        bigint NOT NULL, -- from a payout, besides the amount
    created_at      timestamptz NOT NULL,
    paid_at         timestamptz,
    turn            bigint NOT NULL DEFAULT nextval('stay_internal.turn'),
    failures        integer NOT NULL, -- since it was last started
    kind            text COLLATE "C" NOT NULL, -- refund or payout
    status          text COLLATE "C" NOT NULL, -- due, processing, waiting, failed, paid or replaced
    currency        text NOT NULL,
    reason          text, -- of a refund
    payment_ref     text COLLATE "C",
    destination     text, -- of a payout
    provider        text COLLATE "C", -- NULL if the application pays it
    failure         text, -- the last
    replaced_at     timestamptz,
    replaced_turn   bigint
);
CREATE INDEX disbursement_booking ON stay_internal.disbursement (booking_id) WHERE booking_id IS NOT NULL;
CREATE INDEX disbursement_host ON stay_internal.disbursement (payee_id) WHERE kind = 'payout';
CREATE INDEX disbursement_open ON stay_internal.disbursement (status, disbursement_id) WHERE status <> 'paid';
SELECT pg_catalog.pg_extension_config_dump('stay_internal.disbursement', '');

-- Each try at paying a disbursement that has had an answer.  With both times, the
-- money went out and came back.
CREATE TABLE stay_internal.remittance (
    disbursement_id bigint,
    paid_at         timestamptz,
    failed_at       timestamptz,
    key             text COLLATE "C", -- the operation's, or else the provider_ref
    provider_ref    text COLLATE "C",
    provider        text COLLATE "C", -- NULL if the application paid it
    failure         text,
    is_extra        boolean, -- it was paid when another had been
    paid_turn       bigint,
    failed_turn     bigint,
    PRIMARY KEY (disbursement_id, key)
);
CREATE INDEX remittance_ref ON stay_internal.remittance (provider_ref);
SELECT pg_catalog.pg_extension_config_dump('stay_internal.remittance', '');

-- How a host is paid; see hosts.sql.  Whoever pays a host, or changes this, locks the row.
CREATE TABLE stay_internal.host (
    host_id                bigint PRIMARY KEY,
    verified               boolean NOT NULL DEFAULT false,
    destination            text,
    provider               text COLLATE "C",
    withholding_percent    numeric NOT NULL DEFAULT 0,
    contact                text,
    changed_at             timestamptz, -- the destination or the contact
    destination_changed_at timestamptz,
    payable_from           timestamptz,
    old_verified           boolean,
    old_destination        text,
    old_provider           text COLLATE "C",
    old_contact            text,
    held_for               text, -- why the last payout did not go
    recheck_at             timestamptz,
    CHECK (destination IS NOT NULL OR NOT verified)
);
CREATE INDEX host_recheck ON stay_internal.host (recheck_at) WHERE recheck_at IS NOT NULL;
-- Samples would outlive an erasure.
ALTER TABLE stay_internal.host
    ALTER contact SET STATISTICS 0, ALTER old_contact SET STATISTICS 0,
    ALTER destination SET STATISTICS 0, ALTER old_destination SET STATISTICS 0;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.host', '');

-- Each change, up or down, in a host's share of a booking; see payouts.sql.
CREATE TABLE stay_internal.earning (
    earning_id  bigint PRIMARY KEY, -- its turn
    host_id     bigint NOT NULL,
    booking_id  bigint,
    amount      bigint NOT NULL,
    earned_at   timestamptz NOT NULL,
    due_at      timestamptz NOT NULL, -- infinity until the booking is confirmed
    payout_id   bigint,
    parked      boolean NOT NULL, -- it is due, and was looked at but could not be paid
    currency    text COLLATE "C" NOT NULL,
    cause       text, -- dispute, chargeback, penalty or paid_before, if it was one
    released_at timestamptz -- from a freeze, or from a payout that was recalled
);
CREATE INDEX earning_booking ON stay_internal.earning (booking_id);
CREATE INDEX earning_host ON stay_internal.earning (host_id, currency, payout_id, parked, due_at);
CREATE INDEX earning_due ON stay_internal.earning (due_at) WHERE payout_id IS NULL AND NOT parked;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.earning', '');

-- A booking whose earnings are not to be paid; see freezes.sql.
CREATE TABLE stay_internal.payout_freeze (
    booking_id bigint PRIMARY KEY,
    host_id    bigint NOT NULL
);
CREATE INDEX payout_freeze_host ON stay_internal.payout_freeze (host_id);
SELECT pg_catalog.pg_extension_config_dump('stay_internal.payout_freeze', '');
