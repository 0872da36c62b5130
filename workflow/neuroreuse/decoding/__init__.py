"""Train decoders on one kind of event and apply them to every held-out volume."""
