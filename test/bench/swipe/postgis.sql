\set viewer random(1, 96)
SELECT o.profile_id
FROM person v JOIN person o ON ST_DWithin(o.place, v.place, v.radius_km * 1000)
WHERE v.profile_id = :viewer AND o.profile_id <> v.profile_id AND NOT o.paused
  AND (o.radius_km >= v.radius_km OR ST_DWithin(o.place, v.place, o.radius_km * 1000))
  AND o.gender = ANY (v.seeking) AND v.gender = ANY (o.seeking)
  AND o.birth_date <= current_date - make_interval(v.min_age) AND o.birth_date > current_date - make_interval(v.max_age + 1)
  AND v.birth_date <= current_date - make_interval(o.min_age) AND v.birth_date > current_date - make_interval(o.max_age + 1)
  AND NOT EXISTS (SELECT FROM bare s WHERE s.swiper_id = :viewer AND s.target_id = o.profile_id)
ORDER BY 50 * (1 - ST_Distance(o.place, v.place, false) / 1000 / v.radius_km)
       + 30 * 24 / (24 + date_part('epoch', now() - o.active_at) / 3600)
       + 20.0 * (SELECT count(*) FROM unnest(o.interests) i WHERE i = ANY (v.interests)) / cardinality(v.interests) DESC
LIMIT 100;
