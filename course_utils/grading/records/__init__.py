"""What is stored about a class: students, hand-ins, marks and deadlines."""
