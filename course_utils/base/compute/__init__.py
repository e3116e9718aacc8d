"""Running loops fast: compilation, threads and blocks of large arrays."""
