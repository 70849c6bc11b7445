SELECT stay.balance('long', 'USD');
