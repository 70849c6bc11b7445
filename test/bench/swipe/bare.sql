INSERT INTO bare VALUES (:swiper, :target, :dice <= 30, now()) ON CONFLICT DO NOTHING;
