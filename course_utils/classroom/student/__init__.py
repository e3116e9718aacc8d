"""What a student runs: the working folder, JupyterLab and the checks of their work."""
