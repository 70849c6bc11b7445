\set second random(0, :entries)
SELECT stay.balance('long', 'USD', to_timestamp(:second));
