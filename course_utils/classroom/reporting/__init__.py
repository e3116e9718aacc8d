"""What an instructor reads: a lab's report, similar work and the term's marks."""
