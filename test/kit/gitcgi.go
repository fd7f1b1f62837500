package kit

// GitCGI is the body of a shell script with which busybox's httpd serves the repositories under /data/repositories for reading.
const GitCGI = `if [ "$REQUEST_METHOD" = GET ]; then
	printf 'Status: 200 OK\r\nContent-Type: application/x-git-upload-pack-advertisement\r\n\r\n001e# service=git-upload-pack\n0000'
	exec git upload-pack --stateless-rpc --advertise-refs "/data/repositories${PATH_INFO%/info/refs}"
fi
printf 'Status: 200 OK\r\nContent-Type: application/x-git-upload-pack-result\r\n\r\n'
exec git upload-pack --stateless-rpc "/data/repositories${PATH_INFO%/git-upload-pack}"
`
