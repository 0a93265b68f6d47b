"""What the written pages draw on: the course, the glossary, the model families and notebooks."""
