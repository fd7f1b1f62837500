module example.com/hello

go 1.27

require github.com/dustin/go-humanize v1.1.0
