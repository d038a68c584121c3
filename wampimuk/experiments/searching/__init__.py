"""Open parameters, the search for their best values, and folds to hold out."""
