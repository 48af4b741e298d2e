"""From a plan to stored decisions: the schedule, the runner and its workers."""
