\set swiper :client_id * 12 + random(1, 12)
\set target random(97, :profiles)
\set dice random(1, 100)
