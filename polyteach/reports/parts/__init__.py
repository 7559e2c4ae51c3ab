"""The parts of an analysis report: what is decided, how it is worded, and each section."""
