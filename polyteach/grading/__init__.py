"""Setting, releasing and grading exercises."""
