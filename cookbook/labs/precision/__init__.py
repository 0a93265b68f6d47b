"""The Precision Lab: an agent in a maze, three dials, and a test of what they are said to do."""
