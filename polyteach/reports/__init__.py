"""Self-contained HTML: exported notebooks, the course site and analysis reports."""
