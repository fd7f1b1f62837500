package cli

import (
	"time"
)

// heartbeatInterval is the maximum time without output while a command waits for a rollout.
const heartbeatInterval = 30 * time.Second

// progressLog prints a status message when it changes, and repeats it every heartbeatInterval.
type progressLog struct {
	printer   *printer
	message   string
	startedAt time.Time
	printedAt time.Time
}

func (p *printer) newProgressLog() *progressLog {
	return &progressLog{printer: p, startedAt: time.Now(), printedAt: time.Now()}
}

func (l *progressLog) update(message string) {
	line := message
	if message == l.message {
		if time.Since(l.printedAt) < heartbeatInterval {
			return
		}
		line = "Still waiting after " + time.Since(l.startedAt).Round(time.Second).String() + ". " + message
	}
	l.message, l.printedAt = message, time.Now()
	l.printer.notef("%s", l.printer.paint(l.printer.ErrOut, faint, plain(line)))
}
