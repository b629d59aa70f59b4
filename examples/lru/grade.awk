# Scores the cache's answers, with a scorecard that explains the score.
$1 == "hit" { hits++ }

END {
	if (NR != 528) exit 1
	rate = sprintf("%.6f", hits / NR)
	printf "{\"lru_hit_rate\": %s, \"scorecard\": {\"name\": \"lru\", \"value\": %s, \"components\": [", rate, rate
	printf "{\"name\": \"hits\", \"value\": %d}, {\"name\": \"accesses\", \"value\": %d}]}}\n", hits, NR
}
