-- stay's own tasks.  With no owner, a handler runs as the extension's.
INSERT INTO stay_internal.task (task_id, name, handler, criticality, lease, time_limit)
SELECT c.task_id, 'stay.' || c.name, 'stay_internal.run_chore', c.criticality, '90 seconds', '1 minute'
FROM (VALUES (1, 'expire_holds', 1), (2, 'fold_tiles', 1), (3, 'checkpoint_balances', 1), (4, 'canary', 2),
             (5, 'advance_bookings', 1), (6, 'pay_hosts', 2), (7, 'cancel_waived', 2), (8, 'run_sandboxes', 1),
             (9, 'expire_passes', 3), (10, 'start_http', 0), (11, 'poll_feeds', 2))
     c (task_id, name, criticality);

-- The next canary is always waiting, so that it grows old if the runners stop.
INSERT INTO stay_internal.chore (task_id, is_due, delay)
VALUES (1, 'sweep_is_due', '0'), (2, 'tiles_are_due', '0'), (3, 'checkpoints_are_due', '0'), (4, NULL, '1 minute'),
       (5, 'bookings_are_due', '0'), (6, 'payouts_are_due', '0'), (7, 'waivers_are_due', '0'),
       (8, 'sandbox_is_on', '0'), (9, 'passes_are_due', '0'), (10, 'http_worker_is_due', '0'),
       (11, 'feeds_are_due', '0');
