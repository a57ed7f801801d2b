"""The three models' closed forms, their switch, and the loop over blocks of rows.

They take plain arrays, and the paper's files call them by name. docs/mathematics.md derives them.
"""
