package ledger

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func verifyText(text, pinnedKey string) (Summary, error) {
	return Verify(strings.NewReader(text), pinnedKey, nil)
}

func TestHonestExportVerifies(t *testing.T) {
	l := scratch(t)
	fill(l, "before", "start")
	fill(l, "s", "start", "run", "end")
	text := export(l, "s")
	equal(t, strings.Contains(text, `"data":{"n":1,"text":"<é>\n"}`), true)
	for _, variant := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text+"\n", "\n", "\r\n"), strings.TrimSpace(text)} {
		equal(t, must(verifyText(variant, l.key.Public())), Summary{Stream: "s", Key: l.key.Public(), Records: 3})
	}
	var stored, exported []Record
	must(l.Verify(ctx, "s", "", func(r Record) error { stored = append(stored, r); return nil }))
	must(Verify(strings.NewReader(text), "", func(r Record) error { exported = append(exported, r); return nil }))
	equal(t, exported, stored)

	stop := errors.New("stop")
	_, err := Verify(strings.NewReader(text), "", func(Record) error { return stop })
	equal(t, err, stop)
	_, err = Verify(io.MultiReader(strings.NewReader(text[:200]), iotest.ErrReader(stop)), "", nil)
	equal(t, errors.Is(err, stop) && !errors.Is(err, ErrTampered), true)
	_, err = verifyText(text, must(LoadKey(t.TempDir())).Public())
	failsWith(t, err, "not by the pinned key")
}

func TestEveryByteMatters(t *testing.T) {
	l := scratch(t)
	fill(l, "s", "start", "end")
	text := strings.TrimSpace(export(l, "s"))
	for i := range len(text) {
		for _, damaged := range []string{
			text[:i],
			text[:i] + text[i+1:],
			text[:i] + " " + text[i:],
			text[:i] + string([]byte{text[i] ^ 0x01}) + text[i+1:],
			text[:i] + string([]byte{text[i] ^ 0x20}) + text[i+1:],
		} {
			if _, err := verifyText(damaged, ""); !errors.Is(err, ErrTampered) {
				t.Fatalf("damage at byte %d gave %v:\n%s", i, err, damaged)
			}
		}
	}
}

func TestEveryLineMatters(t *testing.T) {
	check(flag.Set("rapid.seed", "1"))
	check(flag.Set("rapid.nofailfile", "true"))
	l, streams := scratch(t), 0
	entry := rapid.Custom(func(t *rapid.T) Entry {
		return Entry{rapid.StringMatching(`[a-c<"é]{1,4}`).Draw(t, "kind"), rapid.MapOfN(rapid.String(), rapid.Float64(), 0, 3).Draw(t, "data")}
	})
	rapid.Check(t, func(t *rapid.T) {
		streams++
		stream := fmt.Sprint("stream ", streams)
		check(l.Append(ctx, stream, rapid.SliceOfN(entry, 1, 5).Draw(t, "entries")...))
		lines := strings.Split(strings.TrimSpace(export(l, stream)), "\n")
		must(verifyText(strings.Join(lines, "\n"), ""))
		for i := range lines {
			for name, damaged := range damageLine(t, lines, i) {
				_, err := verifyText(strings.Join(damaged, "\n"), "")
				// What is missing or repeated shows on the next line.
				named := strings.Contains(fmt.Sprint(err), fmt.Sprintf("line %d:", i+1)) || strings.Contains(fmt.Sprint(err), fmt.Sprintf("line %d:", i+2))
				if !errors.Is(err, ErrTampered) || !named {
					t.Fatalf("%s at line %d gave %v", name, i+1, err)
				}
			}
		}
	})
}

func damageLine(t *rapid.T, lines []string, i int) map[string][]string {
	line := lines[i]
	replace := func(with ...string) []string { return slices.Concat(lines[:i], with, lines[i+1:]) }
	firstKey, _, _ := strings.Cut(line[1:], ":")
	damages := map[string][]string{
		"drop":         replace(),
		"cut here":     lines[:i],
		"duplicate":    replace(line, line),
		"blank before": replace("", line),
		"append":       replace(line, "{}"),
		"truncate":     replace(line[:rapid.IntRange(0, len(line)-1).Draw(t, "length")]),
		"add a field":  replace(line[:len(line)-1] + `,"extra":1}`),
		"repeat a key": replace("{" + firstKey + ":null," + line[1:]),
		"capitalise":   replace(strings.Replace(line, firstKey, strings.ToUpper(firstKey), 1)),
	}
	if i+1 < len(lines) {
		damages["swap"] = slices.Concat(lines[:i], []string{lines[i+1], line}, lines[i+2:])
	}
	return damages
}

func TestRehashedRecordsNeedTheKey(t *testing.T) {
	l := scratch(t)
	fill(l, "s", "start", "revert")
	last, _, err := l.Last(ctx, "s")
	check(err)
	forged := last
	forged.Kind = "keep"
	_, err = verifyText(strings.Replace(strings.Replace(export(l, "s"), "revert", "keep", 1), last.Hash, forged.computeHash(), 1), "")
	failsWith(t, err, "line 4: the signed head is not that")
}

func TestTamperedStore(t *testing.T) {
	for _, tc := range []struct {
		sql, words string
		appendable bool
	}{
		{`UPDATE records SET data = '1' WHERE stream = 's' AND seq = 2`, "record 2 of s", true},
		{`UPDATE records SET time = 0 WHERE stream = 's' AND seq = 3`, "record 3 of s", false},
		{`DELETE FROM records WHERE stream = 's' AND seq = 2`, "record 2 of s", true},
		{`DELETE FROM records WHERE stream = 's' AND seq = 3`, "the head of s", false},
		{`DELETE FROM records WHERE stream = 's'`, "are missing", false},
		{`DELETE FROM heads WHERE stream = 's'`, "head is missing", false},
		{`DELETE FROM records WHERE stream = 'first'; DELETE FROM heads WHERE stream = 'first'`, "has been removed", true},
		{`DELETE FROM records WHERE stream = 'second'; DELETE FROM heads WHERE stream = 'second'`, "has been removed", true},
	} {
		l := scratch(t)
		for _, stream := range []string{"first", "second", "s"} {
			fill(l, stream, "start", "run", "end")
		}
		_, err := l.writer.Exec(tc.sql)
		failsWith(t, err, "append-only")
		must(l.writer.Exec("DROP TRIGGER records_no_update; DROP TRIGGER records_no_delete; DROP TRIGGER heads_no_delete; " + tc.sql))
		equal(t, errors.Is(l.Append(ctx, "s", Entry{Kind: "more"}), ErrTampered), !tc.appendable)
		_, err = l.Verify(ctx, "s", "", nil)
		failsWith(t, err, tc.words)
		equal(t, errors.Is(err, ErrTampered), true)
	}
}

func TestNewKeyDoesNotVouchForOldRecords(t *testing.T) {
	old := scratch(t)
	fill(old, "s", "start")
	l := openAt(t, old.path, must(LoadKey(t.TempDir())))
	fill(l, "s", "run", "end")
	want := Summary{Stream: "s", Key: l.key.Public(), FormerKeys: []string{old.key.Public()}, Records: 4}
	equal(t, must(l.Verify(ctx, "s", "", nil)), want)
	equal(t, must(verifyText(export(l, "s"), "")), want)
	for _, key := range []*Key{old.key, l.key} {
		_, err := l.Verify(ctx, "s", key.Public(), nil)
		failsWith(t, err, "not by the pinned key")
	}
}
