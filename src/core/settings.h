/*
 * settings.h
 *		The settings that stay.configure() stores as data.
 *
 * They are read under the caller's snapshot, like any other row.
 */
#ifndef STAY_SETTINGS_H
#define STAY_SETTINGS_H

/* A percentage in C is in parts per million. */
#define PPM 1000000

typedef enum Setting
{
	SETTING_GUEST_FEE, /* parts per million */
	SETTING_HOST_FEE,
	SETTING_HOLD_TTL, /* microseconds */
	SETTING_MAX_HOLD_TIME,
	SETTING_MAX_OPEN_HOLDS,
	SETTING_HOST_PENALTY,
	SETTING_BALANCE_GRACE,
	SETTING_DAMAGE_CLAIM_PERIOD,
	SETTING_DAMAGE_DECISION_PERIOD,
	SETTING_DESTINATION_DELAY,
	SETTING_MAX_RATE_AGE,
	SETTING_DAILY_LIKE_LIMIT,
	SETTING_SWIPE_EVENTS, /* 0 or 1 */
	SETTING_NEARNESS_WEIGHT,
	SETTING_ACTIVITY_WEIGHT,
	SETTING_INTERESTS_WEIGHT,
	SETTING_REDEAL_AFTER,
	SETTING_ACTIVITY_RETENTION,
	SETTING_CHECK_INTERVAL,
	SETTING_EVENT_RETENTION,
	SETTING_KEY_RETENTION,
	SETTING_DECISION_RETENTION,
	SETTING_JOB_RETENTION,
	SETTING_WORKER_TIMEOUT,
	SETTING_TARGET_UTILIZATION,
	SETTING_COUNT
} Setting;

typedef struct Settings
{
	int64 values[SETTING_COUNT];
} Settings;

extern void settings_read(Settings *settings);
extern int64 percent_to_ppm(Datum percent);

#endif
