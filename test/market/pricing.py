"""The same guests meet the same listings, at suggested prices and at fixed ones.

Suggested prices need the server.  Fixed ones are played without it, which is quick enough
to try many; "market.py agreement" checks that the server would give the same.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from site_calls import Site, dates, open_site, window
from world import City, Guest, whim

WARM_UP = 60  # days before any listing follows suggestions
CONSIDERED = 10
MULTIPLIERS = [percent / 100 for percent in range(50, 201, 5)]


@dataclass(frozen=True)
class Shopper:
    guest: Guest
    worths: dict[int, float]  # of each listing with room, in the order of coming across them

    def considers(self, is_free: Callable[[int], bool]) -> list[int]:
        return list(islice(filter(is_free, self.worths), CONSIDERED))

    def choose(self, totals: dict[int, int]) -> int | None:
        surplus = {i: self.guest.surplus(self.worths[i], total) for i, total in totals.items()}
        best = max(surplus, key=surplus.__getitem__, default=None)
        return best if best and surplus[best] > 0 else None


@dataclass
class Takings:
    """What the followers sold of the nights that count."""
    revenue: int = 0
    nights: int = 0


@dataclass(frozen=True)
class Result:
    own: Takings
    best: Takings
    best_multiplier: float
    suggested: Takings
    nights_on_offer: int


class Experiment:
    def __init__(self, seed: int, listings: int, days: int, followers: float,
                 demand: float) -> None:
        self.city = city = City(seed, listings, WARM_UP + days)
        self.followers = range(1, round(listings * followers) + 1)
        self.counted = range(WARM_UP, city.days)
        guests_per_listing = city.random.uniform(0.35, 0.7)  # a slack market, or a tight one
        self.days = [[self.shopper(guest) for guest in day]
                     for day in city.guests(demand * guests_per_listing * listings)]

    def shopper(self, guest: Guest) -> Shopper:
        random = self.city.random
        listings = [each for each in self.city.listings.values() if each.max_guests >= guest.party]
        random.shuffle(listings)
        return Shopper(guest, {each.id: guest.worth(each) + whim(random) for each in listings})

    def count(self, takings: Takings, guest: Guest, prices: list[int]) -> None:
        for night, price in zip(guest.nights, prices, strict=True):
            if night in self.counted:
                takings.revenue += price
                takings.nights += 1

    def at_fixed_prices(self, multiplier: float) -> Takings:
        listings, takings = self.city.listings, Takings()
        prices = {i: listing.price for i, listing in listings.items()}
        taken = dict.fromkeys(listings, 0)  # a bit for each night
        for day, shoppers in enumerate(self.days):
            if day == WARM_UP:
                prices |= {i: round(prices[i] * multiplier) for i in self.followers}
            for shopper in shoppers:
                nights = shopper.guest.nights
                bits = (1 << nights.stop) - (1 << nights.start)
                choice = shopper.choose({  # with the guest's fee of 10%
                    i: ((prices[i] * len(nights) + listings[i].cleaning_fee) * 11 + 5) // 10
                    for i in shopper.considers(lambda i: not taken[i] & bits)})
                if choice:
                    taken[choice] |= bits
                    if choice in self.followers:
                        self.count(takings, shopper.guest, [prices[choice]] * len(nights))
        return takings

    def on_server(self, follow: bool) -> Takings:
        takings = Takings()
        with open_site(self.city, requests=False) as site:
            for day, shoppers in enumerate(self.days):
                site.begin_day(day)
                if follow and day == WARM_UP:
                    for i in self.followers:
                        price = self.city.listings[i].price
                        site.call("set_pricing(%s, %s, %s, auto_apply => true)",
                                  i, price // 2, price * 3)
                for shopper in shoppers:
                    self.shop(site, shopper, takings)
        return takings

    def shop(self, site: Site, shopper: Shopper, takings: Takings) -> None:
        guest = shopper.guest
        area = window(guest.spot, 20)
        totals = site.search(guest, area, "price", len(self.city.listings))
        considered = shopper.considers(totals.__contains__)
        site.log_page(guest, area, considered)
        choice = shopper.choose({i: totals[i] for i in considered})
        if not choice:
            return
        if choice in self.followers:
            self.count(takings, guest, [price for price, in site.rows(
                "SELECT price FROM stay.calendar(%s, daterange(%s, %s))", choice, *dates(guest))])
        site.book(guest, choice, totals[choice])

    def run(self) -> Result:
        fixed = {multiplier: self.at_fixed_prices(multiplier) for multiplier in MULTIPLIERS}
        best = max(fixed, key=lambda multiplier: fixed[multiplier].revenue)
        return Result(fixed[1], fixed[best], best, self.on_server(follow=True),
                      len(self.followers) * len(self.counted))
