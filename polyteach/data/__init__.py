"""The table reader and the lessons' data sets."""
