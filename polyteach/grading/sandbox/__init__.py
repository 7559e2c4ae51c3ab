"""Running a student's code where it can do no harm and learn nothing. See docs/confinement.md."""
