SELECT * FROM stay.swipe(:swiper, :target, :dice <= 30);
