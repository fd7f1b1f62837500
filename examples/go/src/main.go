// Hello says how large a request's body is. With PORT set, it is a server.
// Without, it suits Fission's binary environment, which runs it once for each request, with the body as its standard input.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"

	"github.com/dustin/go-humanize"
)

func answer(response io.Writer, body io.Reader) error {
	size, err := io.Copy(io.Discard, body)
	if err == nil {
		_, err = fmt.Fprintln(response, "received", humanize.IBytes(uint64(size)))
	}
	return err
}

func main() {
	if port := os.Getenv("PORT"); port != "" {
		log.Fatal(http.ListenAndServe(":"+port, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := answer(w, r.Body); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
			}
		})))
	}
	if err := answer(os.Stdout, os.Stdin); err != nil {
		log.Fatal(err)
	}
}
