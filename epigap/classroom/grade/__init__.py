"""Step 2: grade a download, and draw each student's feedback."""
