"""The compiled parts of a childhood: its days, its talk, its siblings and its forgetting."""
