// Package version holds the release number, from which the bundles and the catalog are generated too.
package version

// Version is this release. `make release` rewrites the line. It is a variable so that the linker can set it.
var Version = "0.3.0"
