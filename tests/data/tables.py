"""One small table, in several layouts."""

BOTH = [[12, 7, 0, 1], [3, 8, 2, 0]]
TREES = ["elm", "oak", "ash", "yew"]
HEAD, ROWS = "site,elm,oak,ash,yew\n", "north,12,7,0,1\nsouth,3,8,2,0\n"
TABLE, BARE = HEAD + ROWS, "12,7,0,1\n3,8,2,0\n"
LIST = "elm,12\noak,7\nash,0\nyew,1\n"
LONG = "N,elm,12\nN,oak,7\nN,ash,0\nN,yew,1\nS,elm,3\nS,oak,8\nS,ash,2\n"
VOTES = ["tea"] * 12 + ["milk"] * 7 + ["soup"]
