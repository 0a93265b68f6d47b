"""The Self-Evidencing Tree: every tip of a branch or root is an agent.

`tips` is the inference, `habitat` the world that it is about, `growth` joins the two through
readings and headings, `budget` limits the size, and `page` is what the browser calls.
"""
