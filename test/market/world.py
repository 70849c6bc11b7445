"""A made-up city: its listings, its demand and its guests' tastes.

Nothing here knows of stay.  The server is told only what a real one would be.
"""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

FIRST_DAY = date(2027, 1, 4)  # day 0, a Monday
STYLES = 4
LONGEST_LEAD = 180

Place = tuple[float, float]  # km east and north of the centre


def day_date(day: int) -> date:
    return FIRST_DAY + timedelta(days=day)


@dataclass(frozen=True)
class Listing:
    id: int
    place: Place
    entire: bool
    max_guests: int
    price: int
    cleaning_fee: int
    rating: float | None
    reviews: int
    instant_book: bool
    # Hidden from the server:
    comfort: float  # the log of what an ordinary guest pays for it, over a plain flat
    style: int
    acceptance: float


@dataclass(frozen=True)
class Guest:
    id: int
    books_on: int
    nights: range
    party: int
    # Hidden from the server:
    spot: Place
    budget: float  # the log of what a night in a plain flat is worth
    love_of_comfort: float
    style: int
    dislike_of_rooms: float
    loss_per_km: float

    def worth(self, listing: Listing) -> float:
        """The log of what a night there is worth to this guest, but for a whim."""
        return (self.budget + self.love_of_comfort * listing.comfort
                + (0.25 if listing.style == self.style else 0)
                - (0 if listing.entire else self.dislike_of_rooms)
                - self.loss_per_km * math.dist(self.spot, listing.place))

    def surplus(self, worth: float, total: int) -> float:
        """Above 0, the stay beats going elsewhere."""
        return worth - math.log(total / len(self.nights))


def whim(random: Random) -> float:
    return random.gauss(0, 0.15)


def make_listing(random: Random, listing_id: int) -> Listing:
    place = random.gauss(0, 1.8), random.gauss(0, 1.8)
    entire = random.random() < 0.7
    max_guests = random.choice((2, 2, 4, 4, 6)) if entire else 2
    quality = random.gauss(0, 1)
    comfort = 0.2 * quality + 0.06 * (max_guests - 2) - (0 if entire else 0.4)
    # Hosts know their quality in part, and misjudge the market.
    price = 11000 * math.exp(comfort - 0.08 * quality - 0.04 * math.hypot(*place)
                             + random.gauss(0, 0.18))
    reviews = 0 if random.random() < 0.12 else math.ceil(random.lognormvariate(2.8, 1.1))
    stars = 4.6 + 0.2 * quality + random.gauss(0, 0.1 + 0.5 / math.sqrt(reviews or 1))
    instant_book = random.random() < 0.55
    return Listing(
        listing_id, place, entire, max_guests, price=int(round(price, -2)),
        cleaning_fee=int(round(price * random.uniform(0, 0.5), -2)),
        rating=round(min(stars, 5), 2) if reviews else None, reviews=reviews,
        instant_book=instant_book, comfort=comfort, style=random.randrange(STYLES),
        acceptance=1 if instant_book else random.betavariate(2.5, 1))


class City:
    def __init__(self, seed: int, listings: int, days: int) -> None:
        self.random = random = Random(seed)
        self.days = days
        self.listings = {i: make_listing(random, i) for i in range(1, listings + 1)}
        self.peak_day = random.randrange(365)
        self.swing = random.uniform(0.2, 0.5)
        self.events = {day for day in range(days + LONGEST_LEAD) if random.random() < 8 / 365}

    def season(self, day: int) -> float:
        return self.swing * math.cos(2 * math.pi * (day - self.peak_day) / 365)

    def guests(self, per_day: float) -> list[list[Guest]]:
        """For each day, those who look for a stay on it.  About per_day do."""
        days: list[list[Guest]] = [[] for _ in range(self.days)]
        count = 0
        for check_in in range(self.days + LONGEST_LEAD):
            weekday = check_in % 7
            rates = {
                "leisure": 0.75 * math.exp(self.season(check_in))
                * (0.7, 0.6, 0.6, 1.0, 2.2, 1.3, 0.6)[weekday],
                "work": 0.25 * (2.2, 1.8, 1.2, 0.5, 0.1, 0.1, 1.1)[weekday],
                "event": 4.0 if check_in in self.events else 0}
            for purpose, rate in rates.items():
                for _ in range(self.poisson(per_day * rate)):
                    count += 1
                    guest = self.make_guest(count, purpose, check_in)
                    if 0 <= guest.books_on < self.days:
                        days[guest.books_on].append(guest)
        for day in days:
            self.random.shuffle(day)
        return days

    def poisson(self, mean: float) -> int:
        count = 0
        while (mean := mean - self.random.expovariate(1)) > 0:
            count += 1
        return count

    def make_guest(self, guest_id: int, purpose: str, check_in: int) -> Guest:
        random = self.random
        usual_lead, lengths, extra = {
            "leisure": (28, (1, 2, 2, 2, 3, 3, 4, 5, 7), 0.0),
            "work": (7, (1, 1, 2, 2, 3, 4), 0.1),
            "event": (50, (2, 2, 3), 0.3)}[purpose]
        lead = min(int(usual_lead * random.lognormvariate(0, 0.9)), LONGEST_LEAD)
        wealth = random.gauss(0, 1)
        return Guest(
            guest_id, check_in - lead, range(check_in, check_in + random.choice(lengths)),
            party=1 if purpose == "work" else random.choice((1, 2, 2, 2, 2, 3, 4, 5)),
            spot=(random.gauss(0, 1.3), random.gauss(0, 1.3)),
            # Hotels, which are the alternative, cost more in season and at events.
            budget=math.log(9500) + 0.3 * wealth + extra + 0.3 * self.season(check_in),
            love_of_comfort=math.exp(0.35 * wealth), style=random.randrange(STYLES),
            dislike_of_rooms=random.choice((-0.15, 0, 0.5)),
            loss_per_km=random.uniform(0.02, 0.14))
