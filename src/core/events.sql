CREATE OR REPLACE FUNCTION stay_internal.emit(name text, payload jsonb) RETURNS void
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'stay_emit';

CREATE OR REPLACE VIEW stay.events AS
SELECT event_id, name, payload, occurred_at FROM stay_internal.event;
COMMENT ON VIEW stay.events IS
    'The outbox: a row per business event, written in the transaction that caused it.';
