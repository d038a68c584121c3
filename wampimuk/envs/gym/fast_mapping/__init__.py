"""`FastMapping-v0`, in which the policy is the learner."""
