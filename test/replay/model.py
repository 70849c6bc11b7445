"""What the money should come to, from the published rules alone.  Amounts are cents."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from hotel import CHECK_IN_HOUR, Stay, instant

GUEST_FEE_PERCENT = 10
HOST_FEE_PERCENT = 3


class Split(NamedTuple):
    host: int
    revenue: int
    taxes: int


class Result(NamedTuple):
    """How a booking ends.  The state of one that is rejected is the SQLSTATE."""

    state: str
    paid: int = 0
    refunded: int = 0
    earned: int = 0
    paid_out: int = 0
    revenue: int = 0
    taxes: int = 0


class Payout(NamedTuple):
    amount: int
    withheld: int


def percent(amount: int, rate: int) -> int:
    return (amount * rate + 50) // 100


def arrival(stay: Stay, days: int = 0) -> datetime:
    """The check-in time, so many local days after the day of arrival."""
    return instant(stay.check_in + timedelta(days), CHECK_IN_HOUR)


def mistake(stay: Stay) -> tuple[str, str] | None:
    """What is wrong with a row, and the error that it should meet."""
    if stay.price < 0:
        return "a negative price", "22023"
    if stay.nights == 0:
        return "no nights", "ST002"
    if stay.guests == 0:
        return "no guests", "22023"
    return None


def spent_nights(stay: Stay, now: datetime) -> int:
    return sum(arrival(stay, night) <= now for night in range(stay.nights))


def policy_keeps(stay: Stay, now: datetime) -> int:
    whole = stay.price * stay.nights
    if stay.policy == "flexible":
        return 0 if now <= arrival(stay) - timedelta(hours=24) else stay.price
    if stay.policy == "moderate":
        return 0 if now <= arrival(stay, -5) else percent(whole, 50)
    if stay.booked_at <= arrival(stay, -14) and now <= stay.booked_at + timedelta(hours=48):
        return 0
    return percent(whole, 50) if now <= arrival(stay, -7) else whole


def split(stay: Stay, accommodation: int, nights: int) -> Split:
    hotel = stay.hotel
    base = accommodation + (hotel.cleaning if nights else 0)
    host_fee = percent(base, HOST_FEE_PERCENT)
    nightly_tax = hotel.tax_per_night + stay.guests * hotel.tax_per_guest_night
    return Split(
        host=base - host_fee,
        revenue=host_fee + percent(base, GUEST_FEE_PERCENT),
        taxes=percent(base, hotel.vat_percent) + nights * nightly_tax,
    )


def sold(stay: Stay) -> Split:
    return split(stay, stay.price * stay.nights, stay.nights)


def kept(stay: Stay) -> Split:
    if stay.cancelled_at is None:
        return sold(stay)
    spent = spent_nights(stay, stay.cancelled_at)
    return split(stay, max(policy_keeps(stay, stay.cancelled_at), spent * stay.price), spent)


def run_payouts(
    stays: list[Stay], runs: list[datetime]
) -> tuple[dict[tuple[int, datetime], Payout], dict[int, int]]:
    """Each payout by host and time, and how much of each row's earnings they took."""
    changes = []
    for stay in stays:
        due = arrival(stay) + timedelta(hours=24)
        changes.append((max(due, stay.booked_at), stay, sold(stay).host))
        if stay.cancelled_at:
            changes.append((max(due, stay.cancelled_at), stay, kept(stay).host - sold(stay).host))
    changes.sort(key=lambda change: change[0], reverse=True)

    payouts = {}
    paid_out: dict[int, int] = defaultdict(int)
    waiting: dict[int, list[tuple[Stay, int]]] = defaultdict(list)
    for now in runs:
        while changes and changes[-1][0] <= now:
            _, stay, amount = changes.pop()
            waiting[stay.host].append((stay, amount))
        for host, earnings in waiting.items():
            owed = sum(amount for _, amount in earnings)
            if owed > 0:
                withheld = percent(owed, earnings[0][0].hotel.withholding_percent)
                payouts[host, now] = Payout(owed - withheld, withheld)
                for stay, amount in earnings:
                    paid_out[stay.row] += amount
                earnings.clear()
    return payouts, paid_out


def result(stay: Stay, paid_out: int) -> Result:
    if wrong := mistake(stay):
        return Result(wrong[1])
    paid, share = sum(sold(stay)), kept(stay)
    state = "cancelled" if stay.cancelled_at else "completed"
    refund = max(paid - sum(share), 0)
    return Result(state, paid, refund, share.host, paid_out, share.revenue, share.taxes)
