\set viewer random(1, 96)
-- Empties a stack, and does what the job does.
WITH emptied AS (UPDATE stay_internal.stack SET cards = '{}', dealt = 0 WHERE profile_id = :viewer RETURNING profile_id)
SELECT stay_internal.refresh_stack(profile_id) FROM emptied;
