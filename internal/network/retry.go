package network

import (
	"net/http"
	"strconv"
	"time"
)

// RetryTime reads a Retry-After header. It gives the zero time for one that says nothing.
func RetryTime(header string, now time.Time) time.Time {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	at, _ := http.ParseTime(header)
	return at
}
