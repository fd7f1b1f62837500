// This command fetches the registry that the end-to-end suite runs as a pod.
package main

import (
	"context"
	"log"

	"github.com/buildermgr/builder-manager/test/registry"
)

func main() {
	if err := registry.Prepare(context.Background()); err != nil {
		log.Fatal(err)
	}
}
