"""One question a file, each answered by a frozen result. Nothing here draws."""
