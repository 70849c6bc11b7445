CREATE TYPE stay.payment_result AS (
    outcome        text,
    status         text,
    decline_reason text,
    client_action  jsonb,
    amount_due     bigint,
    currency       text,
    due_at         timestamptz
);
COMMENT ON TYPE stay.payment_result IS 'How the latest payment for a booking stands, and what is still to pay.';

CREATE TYPE stay.claimed_operation AS (
    operation_key  text,
    attempt        integer,
    action         text,
    kind           text,
    amount         bigint,
    currency       text,
    payment_method text,
    payment_ref    text,
    destination    text,
    provider_ref   text,
    booking_id     bigint,
    lease_until    timestamptz
);
COMMENT ON TYPE stay.claimed_operation IS 'A request that a worker is to send to a provider, or to look up there.';

-- Its jobs are those of the task stay.provider.<name>.
CREATE TABLE stay_internal.provider (
    name                   text COLLATE "C" PRIMARY KEY,
    is_default             boolean NOT NULL,
    fallback               text COLLATE "C" CHECK (fallback <> name),
    key_lifetime           interval NOT NULL,
    authorization_lifetime interval NOT NULL,
    lease                  interval NOT NULL
);
CREATE UNIQUE INDEX one_default_provider ON stay_internal.provider (is_default) WHERE is_default;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.provider', '');

CREATE SEQUENCE stay_internal.charge_id;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.charge_id', '');

-- One try at collecting an amount, at one provider and under one authorization;
-- see charges.sql.  It changes under the listing's guard.
CREATE TABLE stay_internal.charge (
    charge_id      bigint PRIMARY KEY,
    first_id       bigint NOT NULL, -- itself, unless it takes over from another
    booking_id     bigint NOT NULL,
    listing_id     bigint NOT NULL,
    amount         bigint NOT NULL,
    created_at     timestamptz NOT NULL,
    authorized_at  timestamptz,
    status         text COLLATE "C" NOT NULL,
    currency       text NOT NULL,
    provider       text COLLATE "C" NOT NULL,
    payment_method text NOT NULL,
    is_unattended  boolean NOT NULL, -- stay began it, with no guest at hand
    provider_ref   text COLLATE "C",
    decline_reason text,
    client_action  jsonb,
    failed_at      timestamptz,
    failed_turn    bigint
);
CREATE INDEX charge_booking ON stay_internal.charge (booking_id, charge_id);
CREATE UNIQUE INDEX charge_ref ON stay_internal.charge (provider_ref) WHERE provider_ref IS NOT NULL;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.charge', '');

-- One request to a provider, under one key; see operations.sql.  Its row's lock
-- comes after that of its charge's listing, or of its disbursement.
CREATE TABLE stay_internal.operation (
    key             uuid PRIMARY KEY,
    charge_id       bigint, -- of a charge or a damage_charge
    disbursement_id bigint,
    booking_id      bigint,
    listing_id      bigint,
    amount          bigint NOT NULL,
    created_at      timestamptz NOT NULL,
    send_until      timestamptz NOT NULL, -- from then on it is only looked up
    sent_at         timestamptz, -- when it was last handed out to be sent
    claimed_at      timestamptz,
    settled_at      timestamptz,
    job_id          bigint,
    job_attempt     integer, -- while a worker has it
    attempt         integer NOT NULL,
    refusals        integer NOT NULL, -- retryable failures
    in_doubt        boolean NOT NULL, -- a send has gone without a definite answer
    kind            text COLLATE "C" NOT NULL,
    state           text COLLATE "C" NOT NULL,
    provider        text COLLATE "C" NOT NULL,
    currency        text NOT NULL,
    payment_method  text,
    payment_ref     text,
    destination     text,
    provider_ref    text,
    reason          text,
    CHECK ((charge_id IS NULL) <> (disbursement_id IS NULL))
) WITH (fillfactor = 80);
CREATE INDEX operation_charge ON stay_internal.operation (charge_id) WHERE charge_id IS NOT NULL;
CREATE INDEX operation_disbursement ON stay_internal.operation (disbursement_id) WHERE disbursement_id IS NOT NULL;
CREATE UNIQUE INDEX one_operation_at_a_time ON stay_internal.operation (disbursement_id)
    WHERE disbursement_id IS NOT NULL AND settled_at IS NULL;
CREATE UNIQUE INDEX never_charged_twice ON stay_internal.operation (charge_id, kind)
    WHERE kind = 'authorize' OR kind = 'capture';
CREATE INDEX operation_unsent ON stay_internal.operation (send_until)
    WHERE charge_id IS NOT NULL AND state = 'ready' AND NOT in_doubt;
SELECT pg_catalog.pg_extension_config_dump('stay_internal.operation', '');
