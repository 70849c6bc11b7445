// The part of Stripe's API that stay uses, written from its reference.  A payment
// method's name says how it behaves: pm_declined, pm_3ds, or anything else.

export class Refusal extends Error {
  constructor(status, type, code, more = {}) {
    super(code);
    this.status = status;
    this.body = {error: {type, code, message: code, ...more}};
  }
}

export const objects = [];
export const events = [];
const usedMethods = new Set();
const invalid = (code, more) => new Refusal(400, 'invalid_request_error', code, more);

function emit(type, object) {
  events.push(JSON.stringify({id: `evt_${events.length}`, object: 'event', type, data: {object}}, null, 2));
  return object;
}

function accept(fields, required, optional = []) {
  const names = Object.keys(fields).filter((name) => !name.startsWith('metadata['));
  if (required.some((name) => !fields[name])) throw invalid('parameter_missing');
  if (names.some((name) => ![...required, ...optional].includes(name))) throw invalid('parameter_unknown');
}

export function create(prefix, noun, fields, more) {
  const metadata = Object.entries(fields).flatMap(([name, value]) =>
    name.startsWith('metadata[') ? [[name.slice(9, -1), value]] : []);
  objects.push({
    id: `${prefix}_${objects.length}`, object: noun, created: Math.floor(Date.now() / 1000),
    amount: Number(fields.amount), currency: fields.currency, metadata: Object.fromEntries(metadata), ...more});
  return objects[objects.length - 1];
}

function find(noun, id) {
  const object = objects.find((o) => o.object === noun && o.id === id);
  if (!object) throw new Refusal(404, 'invalid_request_error', 'resource_missing');
  return object;
}

export function authorize(id) {
  const intent = Object.assign(find('payment_intent', id), {status: 'requires_capture'});
  return emit('payment_intent.amount_capturable_updated', intent);
}

function createIntent(fields) {
  accept(fields, ['amount', 'currency', 'payment_method', 'capture_method', 'confirm'],
    ['customer', 'off_session', 'setup_future_usage', 'automatic_payment_methods[enabled]',
      'automatic_payment_methods[allow_redirects]']);
  if (fields.off_session && fields.setup_future_usage) throw invalid('parameters_exclusive');
  if (!fields.customer && usedMethods.has(fields.payment_method)) throw invalid('payment_method_unexpected_state');
  usedMethods.add(fields.payment_method);

  const intent = create('pi', 'payment_intent', fields, {customer: fields.customer, amount_received: 0});
  intent.client_secret = `${intent.id}_secret_x`;
  if (fields.payment_method === 'pm_declined') {
    const error = {decline_code: 'insufficient_funds'};
    Object.assign(intent, {status: 'requires_payment_method', last_payment_error: {code: 'card_declined', ...error}});
    throw new Refusal(402, 'card_error', 'card_declined', {...error, payment_intent: emit('payment_intent.payment_failed', intent)});
  }
  if (fields.payment_method === 'pm_3ds' && !fields.off_session) {
    return emit('payment_intent.requires_action', Object.assign(intent, {status: 'requires_action'}));
  }
  return authorize(intent.id);
}

function endIntent(id, action, fields) {
  const intent = find('payment_intent', id);
  accept(fields, [], action === 'capture' ? ['amount_to_capture'] : []);
  if (!intent.status.startsWith(action === 'capture' ? 'requires_capture' : 'requires_')) {
    throw invalid('payment_intent_unexpected_state', {payment_intent: intent});
  }
  const amount = Number(fields.amount_to_capture ?? intent.amount);
  if (amount > intent.amount) throw invalid('amount_too_large');
  Object.assign(intent, action === 'capture' ? {status: 'succeeded', amount_received: amount} : {status: 'canceled'});
  return emit(`payment_intent.${intent.status}`, intent);
}

function createRefund(fields) {
  accept(fields, ['payment_intent', 'amount']);
  const {id, currency, amount_received: received} = find('payment_intent', fields.payment_intent);
  const refunded = objects.filter((o) => o.payment_intent === id).reduce((sum, o) => sum + o.amount, 0);
  if (refunded + Number(fields.amount) > received) throw invalid('charge_already_refunded');
  return emit('refund.created', create('re', 'refund', fields, {payment_intent: id, currency, status: 'succeeded'}));
}

function createTransfer(fields) {
  accept(fields, ['amount', 'currency', 'destination'], ['transfer_group']);
  const {destination, transfer_group} = fields;
  return emit('transfer.created', create('tr', 'transfer', fields, {destination, transfer_group}));
}

// The newest first.
function list(noun, fields) {
  const filters = {payment_intent: 'customer', refund: 'payment_intent', transfer: 'transfer_group'};
  accept(fields, [], ['limit', 'starting_after', 'created[gte]', 'created[lte]', filters[noun]]);
  const wanted = fields[filters[noun]];
  const all = objects.filter((o) => o.object === noun && (!wanted || o[filters[noun]] === wanted) &&
    !(o.created < fields['created[gte]']) && !(o.created > fields['created[lte]'])).reverse();
  const rest = all.slice(all.findIndex((o) => o.id === fields.starting_after) + 1);
  const limit = Number(fields.limit ?? 10);
  return {object: 'list', data: rest.slice(0, limit), has_more: rest.length > limit};
}

export function serve(method, path, fields) {
  const [, noun, id, action] = path.match(/^\/v1\/(payment_intent|refund|transfer)s(?:\/(\w+)(?:\/(capture|cancel))?)?$/) ?? [];
  if (noun && method === 'GET' && !action) return id ? find(noun, id) : list(noun, fields);
  if (noun && !id) return {payment_intent: createIntent, refund: createRefund, transfer: createTransfer}[noun](fields);
  if (noun === 'payment_intent' && action) return endIntent(id, action, fields);
  throw new Refusal(404, 'invalid_request_error', 'url_invalid');
}
