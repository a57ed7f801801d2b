"""The course folder, which all three steps share: issued/, marked/ and grades.csv."""
