"""Step 1: from the teacher's sources to the folders to hand out."""
