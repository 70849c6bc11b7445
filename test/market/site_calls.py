"""The marketplace's application: stay's public calls, on a database of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from world import City, Guest, Listing, Place, day_date

KM_PER_DEGREE = 82.3, 111.2
CENTRE = -71.06, 42.35
PAGE = 18


def degrees(place: Place) -> Place:
    return CENTRE[0] + place[0] / KM_PER_DEGREE[0], CENTRE[1] + place[1] / KM_PER_DEGREE[1]


def window(middle: Place, km: float) -> str:
    """The map that reaches so far on each side."""
    west, south = degrees((middle[0] - km, middle[1] - km))
    east, north = degrees((middle[0] + km, middle[1] + km))
    return (f"SRID=4326;POLYGON(({west} {south},{east} {south},{east} {north},"
            f"{west} {north},{west} {south}))")


def dates(guest: Guest) -> tuple[object, object]:
    return day_date(guest.nights.start), day_date(guest.nights.stop)


class Site:
    def __init__(self, db: psycopg.Connection[Any]) -> None:
        self.cursor = db.cursor()

    def rows(self, query: str, *arguments: object) -> list[Any]:
        return self.cursor.execute(query, arguments).fetchall()

    def call(self, call: str, *arguments: object) -> Any:
        """The first column of a call's result."""
        return self.rows(f"SELECT * FROM stay.{call}", *arguments)[0][0]

    def begin_day(self, day: int) -> None:
        self.rows("SELECT set_config('stay.clock', %s, false)", f"{day_date(day)} 12:00+00")
        if day % 2 == 0:  # to save time, though suggestions are then up to two days old
            self.cursor.execute("CALL stay.run_jobs(until_idle => true)")
        if day % 30 == 5:  # autovacuum does not follow the clock
            self.cursor.execute("VACUUM ANALYZE")

    def add(self, listing: Listing, instant_book: bool) -> None:
        self.call(
            "create_listing(%s, %s, %s, %s, 'UTC', 'USD', %s, max_guests => %s,"
            " cleaning_fee => %s, instant_book => %s, room_type => %s, rating => %s::numeric,"
            " review_count => %s, bedrooms => %s)",
            listing.id, listing.id, *degrees(listing.place), listing.price, listing.max_guests,
            listing.cleaning_fee, instant_book,
            "Entire home/apt" if listing.entire else "Private room", listing.rating,
            listing.reviews, listing.max_guests // 2)

    def search(self, guest: Guest, area: str, order_by: str = "best",
               page_size: int = PAGE) -> dict[int, int]:
        """The total of each listing, in the order shown."""
        [(ids, totals)] = self.rows(
            "SELECT array_agg(listing_id), array_agg(total) FROM stay.search("
            "%s::geometry, %s, %s, %s, order_by => %s, page_size => %s, session_id => %s)",
            area, *dates(guest), guest.party, order_by, page_size, str(guest.id))
        return dict(zip(ids or (), totals or ()))

    def log_page(self, guest: Guest, area: str, listing_ids: list[int]) -> None:
        self.call("log_impressions(%s, %s::bigint[], %s::geometry, %s, %s, %s)",
                  str(guest.id), listing_ids, area, *dates(guest), guest.party)

    def log_action(self, guest: Guest, listing_id: int, action: str) -> None:
        self.call("log_action(%s, %s, %s)", str(guest.id), listing_id, action)

    def book(self, guest: Guest, listing_id: int, total: int, accept: bool = True) -> None:
        """Holds and pays at the total that search gave, and has the host answer if asked."""
        [(outcome, booking_id)] = self.rows(
            "SELECT outcome, booking_id FROM stay.hold(%s, %s, %s, %s, %s, %s, %s)",
            str(guest.id), listing_id, 10**6 + guest.id, *dates(guest), guest.party, total)
        if outcome != "ok":
            raise RuntimeError(f"search offered listing {listing_id}, but hold says {outcome}")
        [(state,)] = self.rows("SELECT state FROM stay.confirm(%s, %s)",
                               booking_id, f"payment {guest.id}")
        if state == "pending_host":
            self.call("respond(%s, %s)", booking_id, accept)


@contextmanager
def open_site(city: City, requests: bool) -> Iterator[Site]:
    """Copies the database "market", which has stay in it, and lists the city there."""
    with psycopg.connect(dbname="template1", autocommit=True) as server:
        server.execute("CREATE DATABASE market_run TEMPLATE market")
        try:
            with psycopg.connect(dbname="market_run", autocommit=True) as db:
                site = Site(db)
                # A daily training would take most of the run, so it is called for instead.
                for task in "stay.refresh_ranking", "stay.train_embeddings":
                    site.call("pause_jobs(%s)", task)
                site.begin_day(0)
                for listing in city.listings.values():
                    site.add(listing, listing.instant_book or not requests)
                yield site
        finally:
            server.execute("DROP DATABASE market_run")
