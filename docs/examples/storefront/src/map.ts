// Runs in the browser: searches again whenever the map or the form changes.
import type { Pin, Results } from './search.js';

const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const create = (tag: string, properties: object): HTMLElement => Object.assign(document.createElement(tag), properties);
const form = element('search') as HTMLFormElement, settings = element('map').dataset;
const map = L.map('map', { minZoom: 2, maxZoom: 19, preferCanvas: true, worldCopyJump: true });
const markers = L.layerGroup().addTo(map);
let latest = new AbortController();

L.control.scale({ imperial: false }).addTo(map);
if (settings.tiles) {
  L.tileLayer(settings.tiles, { attribution: create('span', { textContent: settings.credit }).innerHTML, maxZoom: 19 }).addTo(map);
} else {
  L.gridLayer({ className: 'paper', tileSize: 128 }).addTo(map);
}

/** The cheapest come first.  A pin whose label would cover an earlier one's joins it. */
function spread(pins: Pin[]): Pin[] {
  const kept: Pin[] = [];
  for (const pin of pins) {
    const width = 9 * pin.price.length + 60, room = L.bounds([-width, -28], [width, 28]);
    const near = kept.find(({ at }) => room.contains(map.project(at).subtract(map.project(pin.at))));
    if (near) near.listings += pin.listings;
    else kept.push(pin);
  }
  return kept;
}

function label({ listings, price, href }: Pin): HTMLElement {
  if (listings === 1) return create('a', { className: 'pin', textContent: price, href });
  const button = create('button', { className: 'pin', ariaLabel: `${listings} places from ${price}` });
  button.append(`${price}+ `, create('b', { textContent: listings }));
  return button;
}

function draw({ pins, dots }: Results): void {
  markers.clearLayers();
  for (const dot of dots) {
    L.circleMarker(dot, { radius: 3, stroke: false, color: '#0f6b62', fillOpacity: 0.35, interactive: false }).addTo(markers);
  }
  for (const pin of spread(pins)) {
    const icon = L.divIcon({ html: label(pin), className: '', iconSize: [0, 0] });
    const marker = L.marker(pin.at, { icon, riseOnHover: true, keyboard: false }).addTo(markers);
    if (pin.listings > 1) marker.on('click', () => map.setView(pin.at, map.getZoom() + 2));
  }
}

async function search(after?: string): Promise<void> {
  latest.abort();
  const { signal } = (latest = new AbortController()), box = map.getBounds();
  const query = new URLSearchParams([
    ...[...new FormData(form)].map(([name, value]) => [name, String(value)]),
    ...Object.entries({ west: box.getWest(), south: box.getSouth(), east: box.getEast(), north: box.getNorth(),
      zoom: map.getZoom(), ...map.getCenter() }).map(([name, value]) => [name, String(value)]),
  ]);
  history.replaceState(null, '', `?${query}`);
  if (after) query.set('after', after);
  element('results').ariaBusy = 'true';

  const found = await fetch(`/results?${query}`, { signal, headers: { accept: 'application/json' } })
    .then(async (response): Promise<Results> => response.ok ? response.json() : Promise.reject(new Error(await response.json())))
    .catch((error: Error): Results => ({ summary: error.message, cards: '', pins: [], dots: [] }));
  if (signal.aborted) return;

  if (!after) {
    element('summary').textContent = found.summary;
    element('cards').replaceChildren();
    element('results').scrollTop = 0;
    draw(found);
  }
  element('cards').insertAdjacentHTML('beforeend', found.cards);
  Object.assign(element('more'), { hidden: !found.after, onclick: () => search(found.after) });
  element('results').ariaBusy = 'false';
}

// The address has the last search, so that going back returns to it.
const saved = new URLSearchParams(location.search);
if (saved.has('zoom')) {
  for (const input of form.querySelectorAll<HTMLInputElement>('[name]')) {
    if (input.type === 'checkbox') input.checked = saved.has(input.name);
    else input.value = saved.get(input.name) ?? input.value;
  }
  map.setView([Number(saved.get('lat')) || 0, Number(saved.get('lng')) || 0], Math.round(Number(saved.get('zoom'))) || 2);
} else {
  map.fitBounds(JSON.parse(settings.bounds ?? '') as L.LatLngBoundsLiteral, { maxZoom: 16 });
}

map.on('moveend', () => search());
form.addEventListener('change', ({ target }) => {
  if ((target as HTMLInputElement).type === 'date') (form.elements.namedItem('any_dates') as HTMLInputElement).checked = false;
  void search();
});
form.addEventListener('submit', (event) => event.preventDefault());
await search();
