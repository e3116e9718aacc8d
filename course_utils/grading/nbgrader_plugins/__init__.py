"""Everything that plugs into nbgrader or corrects it."""
