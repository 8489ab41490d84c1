"""The way of a job: parse, deduplicate, render, group in source order, and cross the barrier."""
