# SPDX-License-Identifier: GPL-2.0-only
# Judge the output of "perf script -F brstacksym". A range is the code that ran
# between two neighbouring records. Prints how many there are, how many have an
# end with no symbol, and how many run backwards or from one symbol into another.

function below(a, b)
{
	return length(a) != length(b) ? length(a) < length(b) : a "" < b ""
}

{
	for (i = 1; i < NF; i++) {
		split($i, newer, "/")
		split($(i + 1), older, "/")
		ranges++
		if (split(older[2], start, "+") != 2 || split(newer[1], end, "+") != 2)
			nameless++
		else if (start[1] != end[1] || below(end[2], start[2]))
			broken++
	}
}

END { print ranges + 0, nameless + 0, broken + 0 }
