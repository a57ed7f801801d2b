"""Step 3: send the marks, in the platform's own export."""
