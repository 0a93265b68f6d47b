def run_cells(notebook):
    """Execute a notebook's code from top to bottom in this process, and return its variables."""
    variables = {"__name__": "__main__"}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), variables)
    return variables
