# Prints rsiloop's reference trace: each key comes again after 1 to 11 others.
BEGIN {
	for (distance = 1; distance <= 11; distance++)
		for (episode = 0; episode < 6; episode++) {
			key = (7 * distance + episode) % 12
			print key
			for (filler = 0; filler < distance; filler++)
				print 100 + (distance + episode + filler) % 12
			print key
		}
}
