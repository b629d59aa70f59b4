# A least-recently-used cache. Reads one key a line, and prints "hit" or "miss".
BEGIN {
	DefaultCacheSize = 4
}

{
	if ($1 in used) {
		print "hit"
	} else {
		print "miss"
		if (held == DefaultCacheSize) evict()
		held++
	}
	used[$1] = NR
}

function evict(    key, oldest) {
	for (key in used)
		if (oldest == "" || used[key] < used[oldest]) oldest = key
	delete used[oldest]
	held--
}
