#!/bin/sh
echo "${HOME} $$ {{ env "NOMAD_ALLOC_ID" }}" `date` \
	'"""' \n
