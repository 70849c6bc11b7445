"""Guests browse and book, stay learns from the log, and new guests judge its order."""

import math
from random import Random
from statistics import NormalDist, fmean

from site_calls import Site, open_site, window
from world import City, Guest, whim

ORDERS = "rating", "total", "fixed", "learned"
TRAINING_DAYS = 40
HELD_OUT_DAYS = 10


class Session:
    """One guest's visit: a wide map first, and then closer ones."""

    def __init__(self, city: City, guest: Guest, random: Random) -> None:
        self.city, self.guest, self.random = city, guest, random
        self.opened: dict[int, tuple[float, int]] = {}  # the surplus and the total
        self.areas = [
            window((random.gauss(guest.spot[0], 0.5), random.gauss(guest.spot[1], 0.5)), km)
            for km in (3.0, 2.0, 1.5)]

    def surplus(self, listing_id: int, total: int) -> float:
        return self.guest.surplus(self.guest.worth(self.city.listings[listing_id]), total)

    def browse(self, site: Site, area: str) -> None:
        """Looks at fewer cards further down, and opens those that seem good enough."""
        guest, random = self.guest, self.random
        page = site.search(guest, area)
        if page:
            site.log_page(guest, area, list(page))
        for position, (listing_id, total) in enumerate(page.items(), 1):
            if listing_id in self.opened or random.random() > position ** -0.5:
                continue
            surplus = self.surplus(listing_id, total) + whim(random)
            if surplus + random.gauss(0, 0.2) > -0.25:  # a card tells only so much
                self.opened[listing_id] = surplus, total
                site.log_action(guest, listing_id, "click")
                if surplus > 0 and random.random() < 0.3:
                    site.log_action(guest, listing_id, "save")

    def play(self, site: Site) -> None:
        for area in self.areas[:self.random.choice((1, 2, 2, 3))]:
            self.browse(site, area)
        if not self.opened:
            return
        best = max(self.opened, key=self.opened.__getitem__)
        surplus, total = self.opened[best]
        if surplus > 0 and self.random.random() < 0.5:  # the others were only looking
            site.log_action(self.guest, best, "book")
            site.book(self.guest, best, total,
                      accept=self.random.random() < self.city.listings[best].acceptance)

    def gains(self, site: Site, area: str) -> dict[int, float]:
        """For every match, the chance that the guest would take it and the host accept."""
        matches = site.search(self.guest, area, "price", len(self.city.listings))
        return {i: NormalDist(0, 0.15).cdf(self.surplus(i, total))
                * self.city.listings[i].acceptance for i, total in matches.items()}


def dcg(gains: list[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains[:10], 1))


def judge(site: Site, sessions: list[Session], step: int) -> dict[str, float]:
    """Each order's mean NDCG@10 on the same searches.  It leaves no model in use."""
    cases = []
    for session in sessions:
        gains = session.gains(site, session.areas[step])
        if max(gains.values(), default=0) > 0.05:  # or no order could serve this guest
            cases.append((session, gains, dcg(sorted(gains.values(), reverse=True))))

    scores = {}
    for order in reversed(ORDERS):
        site.call("use_ranking_model(%s)", "learned" if order == "learned" else None)
        order_by = "best" if order in ("fixed", "learned") else order
        scores[order] = fmean(
            dcg([gains[i] for i in site.search(s.guest, s.areas[step], order_by, 10)]) / ideal
            for s, gains, ideal in cases)
    return scores


def run(seed: int, listings: int, sessions_per_day: float) -> list[dict[str, float]]:
    """The scores of held-out sessions' first searches, and of their second."""
    city = City(seed, listings, TRAINING_DAYS + HELD_OUT_DAYS)
    days = city.guests(sessions_per_day)
    with open_site(city, requests=True) as site:
        for day in range(TRAINING_DAYS):
            site.begin_day(day)
            for guest in days[day]:
                Session(city, guest, city.random).play(site)
            if day % 10 == 9:
                site.call("train_embeddings()")
                site.call("train_ranking()")

        site.begin_day(TRAINING_DAYS)
        held_out = [Session(city, guest, city.random)
                    for day in days[TRAINING_DAYS:] for guest in day]
        first = judge(site, held_out, 0)
        for session in held_out:
            session.browse(site, session.areas[0])
        return [first, judge(site, held_out, 1)]
