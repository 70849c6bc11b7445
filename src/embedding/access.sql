GRANT EXECUTE ON FUNCTION stay.train_embeddings TO stay_admin;
