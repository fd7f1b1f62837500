#!/bin/sh
date -u +%FT%TZ
