"""Turn JSONL job spools into PDFs, exactly once."""
