"""The likelihood of people's responses under a learner."""
