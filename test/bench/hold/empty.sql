-- Every run starts with every night free.
TRUNCATE bare, night, locked, stay_internal.occupancy, stay_internal.booking, stay_internal.guest_guard,
         stay_internal.event, stay_internal.listing_change, stay_internal.decision, stay_internal.device_use;
VACUUM stay_internal.listing_guard, lockable;
CHECKPOINT;
