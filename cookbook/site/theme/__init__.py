"""The MkDocs theme: the frame round every page."""
