"""Running, storing, scoring and reporting."""
