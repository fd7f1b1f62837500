package report

// Request lets a spec see what would go to a public host.
var Request = request
