// The ledger, the queues and the invariants.
import { type Big, row } from './db.js';
import { badge, type Handler, html, instant, link, money, table } from './html.js';

interface Books {
  now: string;
  violations: { invariant: string; subject: string; detail: string }[];
  entries: { transaction_id: Big; booking_id: Big | null; memo: string | null; account: string; amount: Big; currency: string }[];
  balances: { kind: string | null; debit: Big | null; credit: Big | null; currency: string }[];
  tasks: { task: string; backlog: number; future: number; running: number; done: number; dead_letters: number }[];
  owed: { kind: string; payee_id: Big; status: string; amount: Big; currency: string }[];
}

export const operator: Handler = async (_, { booking }) => {
  const b = await row<Books>`
    SELECT stay.now(), ARRAY(SELECT v FROM stay.check_invariants() v LIMIT 100) AS violations,
           ARRAY(SELECT e FROM stay.ledger_entries e WHERE ${booking}::bigint IS NULL OR booking_id = ${booking}
                 ORDER BY transaction_id DESC, leg LIMIT 50) AS entries,
           ARRAY(SELECT t FROM (SELECT split_part(account, ':', 1) AS kind, currency, sum(debit) AS debit, sum(credit) AS credit
                                FROM stay.trial_balance() GROUP BY 2, ROLLUP (1)) t ORDER BY currency, kind) AS balances,
           ARRAY(SELECT t FROM stay.task_status t WHERE backlog + future + running + done + dead_letters > 0 ORDER BY task) AS tasks,
           ARRAY(SELECT d FROM stay.disbursements d WHERE status NOT IN ('paid', 'replaced') ORDER BY created_at LIMIT 50) AS owed`;

  return { title: 'Operator', body: html`<main class="operator"><h1>Operator</h1>
    <p class="quiet">By the database's clock it is ${instant(b.now, 'UTC')}.</p>
    <section class="panel" id="invariants"><h2>Invariants ${badge(b.violations.length > 0 ? 'broken' : 'ok')}</h2>
      ${table(['Invariant', 'Subject', 'Detail'], b.violations.map((v) => [v.invariant, v.subject, v.detail]),
        'No night is sold twice, every transaction balances, and every payment is accounted for.')}</section>
    <div class="halves"><section class="panel" id="ledger">
      <h2>${booking ? html`Ledger of booking ${booking} <a href="/operator">Show all</a>` : html`Ledger <small>The last 50 entries</small>`}</h2>
      ${table(['No.', 'Booking', 'Memo', 'Account', 'Amount'], b.entries.map((e) => [e.transaction_id,
        e.booking_id && html`<a href="${link('/operator', { booking: e.booking_id })}">${e.booking_id}</a>`,
        e.memo, e.account, money(e.amount, e.currency)]), 'Nothing has been posted.')}</section><div>
    <section class="panel" id="balances"><h2>Trial balance</h2>${table(['Accounts', 'Debit', 'Credit'], b.balances.map((t) =>
      [t.kind ?? html`<b>All in ${t.currency}</b>`, money(t.debit ?? 0, t.currency), money(t.credit ?? 0, t.currency)]), 'Every balance is zero.')}</section>
    <section class="panel" id="queues"><h2>Queues</h2>${table(['Task', 'Due', 'Later', 'Running', 'Done', 'Dead'],
      b.tasks.map((t) => [t.task, t.backlog, t.future, t.running, t.done, t.dead_letters]), 'There has been no job.')}</section>
    <section class="panel"><h2>Refunds and payouts to make</h2>${table(['Kind', 'To', 'Status', 'Amount'],
      b.owed.map((d) => [d.kind, d.payee_id, badge(d.status), money(d.amount, d.currency)]), 'None.')}</section></div></div></main>` };
};
