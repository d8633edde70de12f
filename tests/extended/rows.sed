# One more row for the table of figures, and one for the table of checks.
s|^    { NULL },$|{ "faults", "FAULTS", OF_RANK, UNIT_NUMBER, IN_STAT \| IN_STAT_TABLE \| IN_RANKS_VIEW \| IN_SUMMARY, .metrics = { { "faults", 1, true } }, .cols = 6 }, &|
s|^    ROW(no_ranks_check)$|& ROW(oddness_check)|
