// Prints what ical.js makes of the feed in a file: its name, and a line for each event.
import { readFileSync } from 'node:fs';
import ICAL from 'ical.js';

const calendar = new ICAL.Component(ICAL.parse(readFileSync(process.argv[2], 'utf8')));

// It knows no type for an X- property, so it is unescaped as a SUMMARY.
const name = calendar.getFirstPropertyValue('x-wr-calname');
console.log(ICAL.Property.fromString(`SUMMARY:${name}`).getFirstValue());

for (const component of calendar.getAllSubcomponents('vevent')) {
  const event = new ICAL.Event(component);
  console.log([event.startDate, event.endDate, event.summary, event.sequence,
    component.getFirstPropertyValue('dtstamp')].join(' '));
}
