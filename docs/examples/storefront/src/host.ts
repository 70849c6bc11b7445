// A host's calendar.  With no login, the visitor acts as the host of whichever listing they open.
import { type Big, digits, Refusal, row } from './db.js';
import { badge, day, type Handler, hidden, html, type Html, link, money, months, refusal, table } from './html.js';
import { type Card, facts, name } from './search.js';
import { back, type Booking, type Outcome } from './trip.js';

interface Night { night: string; status: string; price: Big; booking_id: Big | null }

export const listings: Handler = async () => {
  const { all } = await row<{ all: (Card & { host_id: Big })[] }>`
    SELECT ARRAY(SELECT l FROM stay.listings l
                 ORDER BY (SELECT max(b.booking_id) FROM stay.bookings b WHERE b.listing_id = l.listing_id) DESC NULLS LAST,
                          listing_id LIMIT 12) AS all`;
  return { title: 'Host', body: html`<main><h1>Host</h1><p class="quiet">Open a listing to act as its host. Those booked last come first.</p>
    <section class="panel">${table(['Listing', 'Kind', 'Host', 'A night'], all.map((l) => [
      html`<a href="/host/${l.listing_id}"><bdi>${name(l)}</bdi></a>`, facts(l), l.host_id, money(l.nightly_price, l.currency)]), 'No listings yet.')}
    </section></main>` };
};

export const calendar: Handler = async (id, p) => {
  const l = await row<Card & { host_id: Big; nights: Night[]; bookings: Booking[] }>`
    SELECT l.*, ARRAY(SELECT c FROM stay.calendar(listing_id, daterange(month::date, (month + '2 months')::date)) c) AS nights,
           ARRAY(SELECT b FROM stay.bookings b WHERE b.listing_id = l.listing_id AND check_out >= month
                 ORDER BY check_in, booking_id LIMIT 50) AS bookings
    FROM stay.listings l, date_trunc('month', coalesce(${p.month}::date, stay.now()::date)::timestamp) month
    WHERE listing_id = ${id}`;

  const month = l.nights[0]?.night, fields = hidden({ host: l.host_id, month });
  const cell = ({ night, status, price, booking_id }: Night): Html => html`<span class="day ${status}" data-date="${night}"
    title="${status}">${Number(night.slice(8))}<small>${booking_id ? `#${booking_id}` : status === 'free' ? money(price, l.currency, true) : status}</small></span>`;
  const answer = (b: Booking): Html => html`<form method="post" action="/host/${id}/respond">${fields}${hidden({ booking: b.booking_id })}
    <button name="accept" value="true">Accept</button> <button name="accept" value="false" class="plain">Decline</button></form>`;

  return { title: name(l), body: html`<main class="host"><h1><bdi>${name(l)}</bdi></h1>
    <p class="quiet">The calendar of host ${l.host_id} · <a href="/listings/${id}">As guests see it</a></p>${refusal(p.outcome)}
    <section class="panel">${months(l.nights, cell, (first) => link(`/host/${id}`, { month: first }))}
      <p class="chips">${['booked', 'held', 'blocked', 'external', 'prep'].map(badge)}</p>
      <form class="tools" method="post" action="/host/${id}/nights">${fields}
        <label>First night <input type="date" name="first" value="${month}" required></label>
        <label>Last night <input type="date" name="last" value="${month}" required></label>
        <label>Price in ${l.currency} <input type="number" name="price" min="0" step="1e-${digits[l.currency]}"></label>
        <button name="action" value="price">Set the price</button>
        <button name="action" value="block" class="plain">Block</button><button name="action" value="unblock" class="plain">Unblock</button>
      </form></section>
    <section class="panel"><h2>Bookings</h2>${table(['Booking', 'Guest', 'Dates', 'State', 'Guest pays'], l.bookings.map((b) => [
      `#${b.booking_id}`, b.guest_id, `${day(b.check_in)} to ${day(b.check_out)}`, b.state === 'pending_host' ? answer(b) : badge(b.state),
      money(b.total, b.currency)]), 'None from this month on.')}</section></main>` };
};

export const editNights: Handler = async (id, { action, first, last, price, host, month }) => {
  if (action !== 'block' && action !== 'unblock' && !Number.isFinite(Number(price))) throw new Refusal(400, 'Give a price.');
  return back(`/host/${id}`, await row<Outcome>`
    SELECT (CASE ${action} WHEN 'block' THEN stay.block(listing_id, nights, actor)
                           WHEN 'unblock' THEN stay.unblock(listing_id, nights, actor)
                           ELSE stay.set_nights(listing_id, nights, (${price} * 10.0 ^ digits)::bigint, actor_id => actor) END).outcome
    FROM stay.listings JOIN stay.currencies USING (currency), daterange(${first}, ${last}, '[]') nights, CAST(${host} AS bigint) actor
    WHERE listing_id = ${id}`, { month });
};

export const respond: Handler = async (id, { booking, accept, host, month }) =>
  back(`/host/${id}`, await row<Outcome>`SELECT * FROM stay.respond(${booking}, ${accept}, actor_id => ${host})`, { month });
