#!/bin/sh
echo "Hello, $(cat)!"
