package remote

import (
	"regexp"
	"slices"
)

var (
	// A release has a "v" or a dot. Its first number is small, or it is a year in a version of three plain numbers.
	releaseTag = regexp.MustCompile(`^(v\d{1,3}|v?(\d{1,3}(\.\d+){1,2}|\d{4}(\.(0|[1-9]\d*)){2}))([-+].*)?$`)
	// dateLike could be either, such as 2024.10.17 and 24.01.17.
	dateLike     = regexp.MustCompile(`^(\d{4}\.|[\d.]*\.0\d)`)
	asksForDates = regexp.MustCompile(`(^|[\s,|<>=~^])v?\d{4}`)
)

// releasesAmong drops the dates and build numbers, such as 20240117, that would pass for the highest versions.
// They stay if the range is about such numbers, or the repository has nothing else.
func releasesAmong(tags []string, versions string) []string {
	releases := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return !releaseTag.MatchString(tag) })
	if len(releases) == 0 || asksForDates.MatchString(versions) {
		return tags
	}
	if slices.ContainsFunc(releases, func(tag string) bool { return tag[0] == 'v' }) {
		return slices.DeleteFunc(releases, dateLike.MatchString)
	}
	return releases
}
