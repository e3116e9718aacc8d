"""The files of learning management systems: rosters, downloads, marks and feedback."""
