\set id random(:first, :first + 24999)
SELECT * FROM stay.similar_listings(:id, current_date + 30, current_date + 33, 2);
