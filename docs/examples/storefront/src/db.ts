// The connection, which the PG* variables describe.  Each request makes one statement.
import pg from 'pg';

/** A bigint.  One too long for a JavaScript number, as many real listings' ids are, stays a string. */
export type Big = number | string;

const stringOrNumber = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;
pg.types.setTypeParser(pg.types.builtins.JSON, (text): unknown =>
  JSON.parse(text.replace(stringOrNumber, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token))));

const pool = new pg.Pool({ statement_timeout: 30_000 });
pool.on('error', (error) => console.error(error.message));

/** An answer to the browser that is no fault of the server's. */
export class Refusal extends Error {
  constructor(readonly status: number, message: string) {
    super(message);
  }
}

/** A tag for a statement that returns one row.  Each ${value} is sent as a parameter. */
export async function row<T>(sql: TemplateStringsArray, ...values: unknown[]): Promise<T> {
  const statement = sql.reduce((text, part, i) => `${text}$${i}${part}`);
  const { rows } = await pool.query<{ row: T }>(`SELECT to_json(answer) AS row FROM (${statement}) answer`, values);
  if (!rows[0]) throw new Refusal(404, 'There is no such page.');
  return rows[0].row;
}

export const { digits } = await row<{ digits: Record<string, number> }>`
  SELECT json_object_agg(currency, digits) AS digits FROM stay.currencies`;
