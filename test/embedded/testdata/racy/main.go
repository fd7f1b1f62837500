// Racy has a data race, for the test that one is noticed.
package main

var count int

func main() {
	done := make(chan struct{})
	go func() {
		count++
		close(done)
	}()
	count++
	<-done
}
